"""Blocktalk beside Label Studio and Potato, on one study."""
