"""`stargrove agent ...`"""
