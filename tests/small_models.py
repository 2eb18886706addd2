"""Transformers with random weights."""

import torch
import transformers


def small_model(family, folder):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=50,
        hidden_size=64,
        intermediate_size=128,
        num_attention_heads=4,
        num_hidden_layers=6,
    )
    model = transformers.AutoModelForMaskedLM.from_config(config).eval()
    with torch.no_grad():  # or else every bias would be zero, and every scale one
        for weights in model.parameters():
            weights += 0.1 * torch.randn_like(weights)
    model.save_pretrained(folder)
    return model.base_model
