"""Semi-supervised vector quantization."""
