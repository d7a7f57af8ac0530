"""The four Architect models of the MDC's paper."""
