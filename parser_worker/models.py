from django.db import models

from annotator.accounts.models import Project


class TrainedWeights(models.Model):
    """Weights that a project trained. Its jobs use the shipped ones until a manager chooses these."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    model = models.CharField(max_length=100)
    file = models.FileField(upload_to="weights/")
    card = models.JSONField()
    in_use = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "trained weights"
        constraints = [
            models.UniqueConstraint(fields=["project", "model"], condition=models.Q(in_use=True), name="one_in_use")
        ]

    def __str__(self) -> str:
        return f"{self.model}-{self.pk}"

    def read(self) -> bytes:
        with self.file.storage.open(self.file.name or "") as file:
            return bytes(file.read())
