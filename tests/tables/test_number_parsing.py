"""Ambiguous and malformed numbers."""

import pytest

from sonomap.errors import InputError, Parameter

AMBIGUOUS_CSV = "a;b\n1,234;2,500\n3,111;4,000\n"


def test_ambiguous_decimal_mark_error_names_both_values(read_csv):
    with pytest.raises(InputError) as error:
        read_csv(AMBIGUOUS_CSV)
    assert error.value.parameters == [Parameter("decimal", "."), Parameter("decimal", ",")]


@pytest.mark.parametrize(("decimal", "expected"), [(".", 2500), (",", 2.5)])
def test_decimal_option_resolves_ambiguity(read_csv, decimal, expected):
    assert read_csv(AMBIGUOUS_CSV, decimal=decimal).matrix[0, 1] == expected


def test_text_in_numeric_column_is_rejected_with_its_row(read_csv):
    with pytest.raises(InputError, match="row 4 has '1o'"):
        read_csv("a,b\n1,2\n3,4\n5,6\n7,8\n9,1o\n")
