"""The words of other languages that decide a sign, a unit or a hedge, as their English equivalents."""

import re

UNKNOWN_WORD = "etc"  # Stands for any run of Chinese, Japanese or Korean that is not in the table.

_ENGLISH = {
    "答案(?:应该|應該)?[:是为為]{1,2}|答え[:は]|정답[:은]": "Answer:",
    "[无無]法|不[确確]定|不知道": "cannot tell",
    "不是|不[选選]|排除": "not",
    "[左右]?[逆反][时時][针針]": "counterclockwise",
    "[顺順][时時][针針]": "clockwise",
    "左右": "roughly",
    "[向往]?右[后後][方侧側]?": "right-rear",
    "[向往]?左[后後][方侧側]?": "left-rear",
    "[向往]?右(?:手边|前方|[侧側边邊方转轉])?|오른쪽": "right",
    "[向往]?左(?:手边|前方|[侧側边邊方转轉])?|왼쪽": "left",
    "[负負]|マイナス": "minus",
    "厘米|公分|センチ(?:メートル)?": "cm",
    "毫米": "mm",
    "公里|千米": "km",
    "英尺": "ft",
    "英寸": "inches",
    "米|公尺|メートル|미터": "m",
    "角度|方向角": "angle",
    "度|도": "degrees",
    "[点點][钟鐘]": "o'clock",
    "大[约約概]|[约約]": "about",
    "或者?|还是|還是": "or",
    "[到至]": "to",
    "所以|因此": "so",
    "[选選][项項]": "option",
    "[选選][择擇]?": "choose",
    "[是为為]": "is",
}
_SCRIPT = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile("|".join(f"({pattern})" for pattern in _ENGLISH))
_REST = re.compile(f"[{_SCRIPT}]+")
_SIDES = {
    "right": re.compile(r"\b(?:derecha|direita|droite|rechts|destra|справа|направо|вправо)\b", re.I),
    "left": re.compile(r"\b(?:izquierda|esquerda|gauche|links|sinistra|слева|налево|влево)\b", re.I),
}


def in_english(text: str) -> str:
    if _REST.search(text):
        words = list(_ENGLISH.values())
        text = _REST.sub(
            f" {UNKNOWN_WORD} ", _WORD.sub(lambda found: f" {words[(found.lastindex or 1) - 1]} ", text)
        )
    for side, pattern in _SIDES.items():
        text = pattern.sub(side, text)
    return text
