"""The drift predictor: its network, its past cases and the folder that stores them."""
