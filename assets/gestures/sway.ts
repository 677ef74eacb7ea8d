1.3
1.3

0 Hips r 3
0 Spine r 4
0 Chest r 3
0 Chest y 3
0 Neck r -3
0 Head r 4
1 Hips r -3
1 Spine r -4
1 Chest r -3
1 Chest y -3
1 Neck r 3
1 Head r -4
