import re
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from irnet.io.graph_parsers.tokens import Tokens, pack_strings


@given(text=st.text('aé []"\n', max_size=40), block_bytes=st.integers(1, 9))
def test_tokens_match_regex_for_any_block_size(text, block_bytes):
    with patch("irnet.io.graph_parsers.tokens._BLOCK_BYTES", block_bytes):
        tokens = Tokens(text.encode(), b"[]", b'"')
    expected = re.findall(r'(?:"[^"]*"?)+|[\[\]]|[^\s\[\]"]+', text)
    assert tokens.get_strings(np.arange(len(tokens))).to_pylist() == expected


@given(st.lists(st.text("aé \n", max_size=3)))
def test_pack_strings_preserves_texts(texts):
    assert pack_strings(texts).to_pylist() == texts
