"""What a picture costs in InternVL's and Qwen's own processors, which get SmolVLM2's tokenizer here."""

import pytest
from PIL import Image

from gstkit.prompts.media import jpeg
from gstkit.run import Picture, Prompt
from gstkit.run.hf_backend import load_processor, model_inputs
from gstkit.tasks import GLOBAL_TASKS
from tests.run.processors import save_internvl, save_qwen

pytestmark = pytest.mark.heavy

FRAME = Picture(jpeg(Image.new("RGB", (640, 512))), "image/jpeg", "frame")
PROMPT = Prompt("u", GLOBAL_TASKS[0], (FRAME, FRAME, "Where?"))


def tokens_a_picture(processor, inputs):
    return int((inputs["input_ids"] == processor.image_token_id).sum()) / 2


def test_a_frame_is_one_of_internvls_tiles_and_not_thirteen(tmp_path):
    processor = load_processor(save_internvl(tmp_path))
    assert tokens_a_picture(processor, model_inputs(processor, [PROMPT])) == 256
    left_alone = processor.apply_chat_template(
        PROMPT.chat_messages(), tokenize=True, return_dict=True, return_tensors="pt"
    )
    assert tokens_a_picture(processor, left_alone) == 13 * 256


@pytest.mark.parametrize(("settings", "tokens"), [({}, 20 * 16), ({"max_pixels": 320 * 256}, 10 * 8)])
def test_qwen_takes_a_limit_on_pixels(tmp_path, settings, tokens):
    processor = load_processor(save_qwen(tmp_path), **settings)
    assert tokens_a_picture(processor, model_inputs(processor, [PROMPT])) == tokens
