"""Histograms, and the frequency polygons and averaged shifted histograms made from them."""
