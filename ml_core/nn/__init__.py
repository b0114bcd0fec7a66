"""Pretrained networks. Only `transformer` and `quantization` load torch."""
