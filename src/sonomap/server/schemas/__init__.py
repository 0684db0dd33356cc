"""The request and response models, from which the page's types are generated."""
