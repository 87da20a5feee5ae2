"""The data that moves through Laggard: samples, findings, reports and records."""
