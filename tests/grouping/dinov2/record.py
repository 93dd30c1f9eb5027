"""Writes the reference for test_dinov2.py, with Hugging Face's PyTorch model.

pip install torch transformers && python tests/grouping/dinov2/record.py
"""

from pathlib import Path

import numpy as np
import torch
from transformers import Dinov2Config, Dinov2Model

HERE = Path(__file__).parent
pixels = np.sin(np.arange(2 * 112 * 168 * 3).reshape(2, 112, 168, 3) ** 1.1 / 900)

torch.manual_seed(0)
sizes = {"hidden_size": 12, "num_hidden_layers": 2, "num_attention_heads": 2, "image_size": 70}
tiny = Dinov2Model(Dinov2Config(**sizes))
for parameter in tiny.parameters():
    parameter.data.normal_(0, 0.3)
tiny.save_pretrained(HERE)

with torch.no_grad():
    given = torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2)
    models = {"tiny": tiny, "small": Dinov2Model.from_pretrained("facebook/dinov2-small")}
    tokens = {name: each.eval()(given).last_hidden_state[:, ::16] for name, each in models.items()}
np.savez(HERE / "tokens.npz", **tokens)
