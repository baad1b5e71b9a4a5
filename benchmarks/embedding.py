"""all-MiniLM-L6-v2, a small embedding model that runs on the CPU, in its 8-bit ONNX form."""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"


class MiniLM:
    """A function from texts to vectors. The model is downloaded from Hugging Face on first use."""

    def __init__(self, threads: int = 0) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self._tokenizer.enable_truncation(256)
        self._tokenizer.enable_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it would count as CPU time
        self._session = onnxruntime.InferenceSession(
            hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options
        )

    def __call__(self, texts: list[str]) -> np.ndarray:
        encoded = self._tokenizer.encode_batch(texts)
        ids, mask = (
            np.array([getattr(text, name) for text in encoded]) for name in ("ids", "attention_mask")
        )
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens, *_ = self._session.run(None, inputs)
        return (tokens * mask[..., None]).sum(axis=1)
