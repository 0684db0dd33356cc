"""Print the OpenAPI schema, from which the page's types are generated."""

import json

from sonomap.server.api import create_api

if __name__ == "__main__":
    print(json.dumps(create_api().openapi(), indent=2))
