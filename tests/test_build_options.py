import inspect
from dataclasses import fields

import pytest

from sonomap import read_table
from sonomap.build_options import OPTIONS, Scope, normalize_options
from sonomap.embed.method import MethodConfig
from sonomap.runtime.execution import ExecutionConfig


def list_option_names(scope):
    return {name for name, option in OPTIONS.items() if option.scope is scope}


def test_method_options_are_the_fields_of_the_method_config():
    field_names = {field.name for field in fields(MethodConfig)}
    assert list_option_names(Scope.METHOD) == field_names - {"name"}


def test_table_options_are_keywords_of_read_table():
    assert list_option_names(Scope.TABLE) <= set(inspect.signature(read_table).parameters)


def test_execution_options_are_keywords_of_the_execution_config():
    keywords = inspect.signature(ExecutionConfig.override).parameters
    assert list_option_names(Scope.EXECUTION) <= set(keywords)


def test_none_is_dropped():
    assert normalize_options({"seed": None, "header": False}) == {"header": False}


def test_string_stands_for_a_list_of_one():
    assert normalize_options({"exclude": "*.bak"}) == {"exclude": ["*.bak"]}


def test_unknown_option_lists_the_known_ones():
    with pytest.raises(TypeError, match=r"'perplexty': choose from .*perplexity"):
        normalize_options({"perplexty": 5})
