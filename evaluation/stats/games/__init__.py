"""The statistics of a room: how its whole games went."""
