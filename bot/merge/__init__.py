"""Joins the results of shards, kinds of runner and sessions."""
