"""The programs that onefold starts on this machine."""
