0.28
0.32
0.24
0.36

0 Neck p 8
0 Head p 13
1 Neck p -3
1 Head p -4
2 Neck p 5
2 Head p 9
3 Neck p 0
3 Head p 0
