"""Reports on discourse graphs: agreement in a campaign, the MSDC paper's tables, and link search."""
