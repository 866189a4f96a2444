import pytest
from hypothesis import given
from hypothesis import strategies as st

from duipai.text import decode, without_bom

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\ufeff"))


@given(TEXT, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_misread(text, encoding):
    saved = f"#{text}".encode(encoding)
    assert (decode(saved), without_bom(saved)) == (f"#{text}", f"#{text}".encode())


@pytest.mark.parametrize(
    ("text", "encoding"), [("张三", "gbk"), ('sol = "正解.cpp"', "gbk"), ("; Нет ", "cp1251")]
)
def test_a_few_words_in_a_code_page(text, encoding):
    assert decode(text.encode(encoding)) == text
    assert without_bom(text.encode(encoding)) == text.encode(encoding)


@given(st.binary())
def test_ascii_survives_whatever_follows_it(rest):
    assert decode(b"n = 1\n" + rest).startswith("n = 1\n")


def test_a_declared_encoding_is_believed():
    text = '# coding: cp1251\nprint("Да")'
    assert decode(text.encode("cp1251")) == text
