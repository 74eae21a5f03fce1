"""Count whom an agent's memories name: python network_from_nodes.py --nodes --names --self"""

from netcog_analysis.measures.mentions import network_from_nodes

if __name__ == "__main__":
    raise SystemExit(network_from_nodes())
