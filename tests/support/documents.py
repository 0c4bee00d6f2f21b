import pytest


def pdf_of(*pages, password=None):
    """Each page is a text or a Pillow image."""
    from fpdf import FPDF

    pdf = FPDF()
    pdf.set_font("helvetica", size=9)
    if password:
        pdf.set_encryption(owner_password=password, user_password=password)
    for page in pages:
        pdf.add_page()
        if isinstance(page, str):
            pdf.write(text=page)
        else:
            pdf.image(page, 0, 0, pdf.w, pdf.h)
    return bytes(pdf.output())


@pytest.fixture
def own_pools(monkeypatch):
    """Workers that start with this test's environment."""
    from agents.documents.pool import Pool

    monkeypatch.setattr("agents.documents.reader.EXTRACTORS", Pool())
    monkeypatch.setattr("agents.workspace.reading.SEARCHERS", Pool())
