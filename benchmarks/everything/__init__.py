"""Every operation through every interface, compared with a baseline. See ``__main__``."""
