# The follow steps across in front of the lead and pivots, twice each way. Her chest stays towards him.
0.7
0.6
0.75
0.85
0.75
0.85
0.75
0.85
0.75
0.85

primo  # the lead
0 place -25 230 0
0 hold left hand
0 hold right back
0 Spine p 3
0 Head y -12
2 step right 0 22
2 Spine y 2
2 Chest y 3
2 UpperChest y 3
3 step left
4 step left 0 -22
4 Spine y -2
4 Chest y -3
4 UpperChest y -3
5 step right
6 step right 0 22
6 Spine y 2
6 Chest y 3
6 UpperChest y 3
7 step left
8 step left 0 -22
8 Spine y 0
8 Chest y 0
8 UpperChest y 0
9 step right

secondo  # the follow
0 place 21 236 180
0 hold right hand
0 hold left shoulder
0 Spine p 3
0 Head y 10
1 pivot left -68
1 Spine y 10
1 Chest y 17
1 UpperChest y 17
2 step right 35.2 -28.6
3 pivot right 136
3 Spine y -10
3 Chest y -17
3 UpperChest y -17
4 step left 35.2 28.6
5 pivot left -136
5 Spine y 10
5 Chest y 17
5 UpperChest y 17
6 step right 35.2 -28.7
7 pivot right 136
7 Spine y -10
7 Chest y -17
7 UpperChest y -17
8 step left 35.2 28.6
9 pivot left -68
9 Spine y 0
9 Chest y 0
9 UpperChest y 0
