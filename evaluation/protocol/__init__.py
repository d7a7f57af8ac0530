"""What a study is: rubrics, sampling, blinding, its file and its record. Plain Python."""
