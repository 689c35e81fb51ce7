from stargrove.archive.erasing.report import Erased, ErasurePreview, ErasureReport  # noqa: F401
