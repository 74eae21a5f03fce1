"""Write Smallville's compressed replay of a run: python compress_sim_storage.py RUN"""

from netcog.cli.scripts.compress import compress_sim_storage
from netcog.cli.scripts.launch import launch

if __name__ == "__main__":
    launch(compress_sim_storage)
