"""Exact nearest neighbours, in any dimension."""
