"""The local web server behind the page. Each route validates, calls the project, and formats."""
