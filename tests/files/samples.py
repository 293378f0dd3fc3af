import torch

NODES = """id,label,size,colour
007,NA,1.5,red
7,=1+1,2000.25,blue
"a,b",NA,,red
Zoë,,-3,
lone,01,4,green
"""
EDGES = """source,target,weight
007,7,0.5
7,007,0.5
7,"a,b",2
Zoë,Zoë,1
Zoë,007,1
"""
SET = {
    "nodes": "graph,id,atom\ng2,1,C\ng1,1,C\ng2,2,N\ng1,2,O\ng3,1,C\n",
    "edges": "graph,source,target\ng1,1,2\ng2,2,1\n",
    "graphs": "graph,label\ng1,yes\ng2,no\n",
}


def assert_same_pair(first, second):
    assert (list(first.target_ids), first.classes) == (list(second.target_ids), second.classes)
    a, b = (
        [graph.x.to_dense(), graph.operator("sum").to_dense(), graph.y, graph.ptr]
        for graph in (first.target, second.target)
    )
    torch.testing.assert_close(a, b)
