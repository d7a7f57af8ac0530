from django.db import models


class StoredFile(models.Model):
    name = models.CharField(max_length=255, unique=True)
    size = models.BigIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Chunk(models.Model):
    """Files are kept in pieces, so that none has to fit in memory. They are read in order of id."""

    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="chunks")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Piece of {self.file}"
