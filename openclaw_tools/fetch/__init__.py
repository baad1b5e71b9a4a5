"""`web_fetch`: download, extraction and paging."""
