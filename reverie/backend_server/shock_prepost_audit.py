"""Compare the waves before and after the shock: python shock_prepost_audit.py DIR"""

from netcog_analysis.scripts import shock_prepost_audit

if __name__ == "__main__":
    raise SystemExit(shock_prepost_audit())
