import pytest
from hypothesis import given
from hypothesis import strategies as st

from gstkit.scoring import Options, read_reply

FOUR = Options(("left", "front-left", "back", "right"))
THINGS = ("a lamp", "book", "cup or mug", "table lamp", "pillow", "plant", "radio", "vase", "clock", "bowl")
TEN, SEVERAL = Options(THINGS), Options(THINGS, multi_select=True)
ALPHABET = Options(tuple(f"thing {n}" for n in range(26)))

# The reply, the default reading, and the official one.
VIEWSPATIAL = [
    ("B", "B", "B"),
    ("d.", "D", "D"),
    ("B. front-left", "B", "B"),
    ("It is a chair, so the answer is C.", "C", "A"),
    ("There is a person in the picture.", None, "A"),
    ("A person stands there. I choose D.", "D", "A"),
    ("C\n", "C", None),
    ("C. back\n\nThe sofa is on the left, so it cannot be right.", "C", None),
    ("A or B", None, "A"),
    ("Not B. The answer is **D. right**", "D", "B"),
    ("front-left", "B", None),
    ("To the left.", "A", None),
    ("Answer: right", "D", None),
    ("Answer: back-left", None, None),
    ("left or right", None, None),
    ("E", None, None),
]
SPACECAST = [
    (FOUR, "Reasoning: view A shows a desk.\nAnswer: C", "C", "C"),
    (FOUR, "Answer: A\nNo, wait.\nAnswer: D", "D", "D"),
    (FOUR, "That makes sense.B", "B", "B"),
    (FOUR, "(c) back", "C", "C"),
    (FOUR, "Reasoning: view A shows it.\nAnswer: front left", "B", "B"),
    (FOUR, "Reasoning: it turns.\nAnswer: back", "C", "B"),
    (FOUR, "So right.", "D", "D"),
    (FOUR, "left is my answer", "A", "A"),
    (FOUR, "Answer: A, C", None, "A"),
    (FOUR, "**Answer:** D", "D", None),
    (FOUR, "Answer: E", None, None),
    (FOUR, "<think>It may be left.\nAnswer: A", None, "A"),
    (TEN, "I think that the answer is J.", "J", "J"),
    (TEN, "I cannot see it.", None, None),
    (TEN, "I would pick H", "H", None),
    (TEN, "Answer: I", "I", "I"),
    (TEN, "Answer: C) cup or mug", "C", "C"),
    (TEN, "A lamp", "A", "A"),
    (ALPHABET, "The answer is Z.", "Z", "Z"),
    (SEVERAL, "c, a", "A,C", "A,C"),
    (SEVERAL, "BD", "B,D", "B,D"),
    (SEVERAL, "Answer: B", "B", "B"),
    (SEVERAL, "Reasoning: D stays.\nAnswer: J; A and C.", "A,C,J", "A,C,J"),
    (SEVERAL, "The answer is B, E and I because they move.", "B,E,I", "B,E,I"),
    (SEVERAL, "Answer: B, and I am sure.", "B", "B,I"),
    (SEVERAL, "Answer: B (book) and D (table lamp)", "B,D", "B,D"),
    (SEVERAL, "Answer: B, since a book moves", "B", "A,B"),
    (SEVERAL, "Answer:\n- B) book\n- E) pillow", "B,E", "B"),
    (SEVERAL, "Answer: book, table lamp", "B,D", None),
    (SEVERAL, '{"answer": ["A", "F"]}', "A,F", "A,F"),
    (SEVERAL, "Answer: B or C", None, "B,C"),
    (SEVERAL, "Answer: B, Z", None, "B"),
    (SEVERAL, "", None, None),
]


@pytest.mark.parametrize(("reply", "default", "official"), VIEWSPATIAL)
def test_a_viewspatial_reply_is_read_both_ways(reply, default, official):
    assert [read_reply("option", reply, strict, FOUR) for strict in (False, True)] == [default, official]


@pytest.mark.parametrize(("options", "reply", "default", "official"), SPACECAST)
def test_a_spacecast_reply_is_read_both_ways(options, reply, default, official):
    assert [read_reply("option set", reply, strict, options) for strict in (False, True)] == [
        default,
        official,
    ]


def test_a_text_that_two_options_share_stands_for_neither():
    options = Options(("under 1 m", "left", "Left!"))
    assert [read_reply("option set", "left", strict, options) for strict in (False, True)] == [None, None]


PIECES = ["A", "b", "I", "Z", ",", " ", "\n", ".", ")", "(", "Answer:", " and ", " or ", "book", "**", "ß"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from([FOUR, TEN, SEVERAL]))
def test_any_text_gives_an_answer_that_the_question_allows_or_none(reply, options):
    for strict in (False, True):
        letters = (read_reply("option set", reply, strict, options) or "A").split(",")
        assert letters == sorted(set(letters) & set(options.letters))
        assert options.multi_select or len(letters) == 1
