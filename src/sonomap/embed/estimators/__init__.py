"""The public scikit-learn estimators, which wrap the functions in ``sonomap.embed``."""
