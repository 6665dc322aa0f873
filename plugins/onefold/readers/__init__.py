"""Files in, batches of text columns out, in bounded memory."""
