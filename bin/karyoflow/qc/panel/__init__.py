"""The panel of normals: the bias and artefacts that the euploid cells of earlier results show."""
