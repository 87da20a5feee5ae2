"""The data that moves through Laggard: samples, runs, findings, reports and records."""
