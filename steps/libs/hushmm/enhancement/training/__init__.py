"""Training the denoising network. Only this package needs PyTorch."""
