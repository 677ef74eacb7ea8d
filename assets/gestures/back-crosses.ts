# The follow crosses behind four times as the lead walks on. Then they walk back.
0.7
0.75
0.75
0.75
0.75
0.6
0.7
0.7
0.7
0.7

primo  # the lead
0 place -25 230 0
0 hold left hand
0 hold right back
0 Spine p 3
0 Head y -12
1 step left 30
2 step right 30
3 step left 30
4 step right 30
5 step left
6 step right -40
7 step left -40
8 step right -40
9 step left

secondo  # the follow
0 place 21 236 180
0 hold right hand
0 hold left shoulder
0 Spine p 3
0 Head y 10
1 step right -30 -11 22
1 Spine y -4
1 Chest y -8
1 UpperChest y -8
2 step left -19.6 31.6 -44
2 Spine y 4
2 Chest y 8
2 UpperChest y 8
3 step right -19.6 -31.6 44
3 Spine y -4
3 Chest y -8
3 UpperChest y -8
4 step left -19.6 31.6 -44
4 Spine y 4
4 Chest y 8
4 UpperChest y 8
5 step right 4.1 -10.1 22
5 Spine y 0
5 Chest y 0
5 UpperChest y 0
6 step left 40 -0.1
7 step right 40
8 step left 40
9 step right
