"""Reports on discourse graphs: a campaign's agreement, the MSDC paper's tables, and link search."""
