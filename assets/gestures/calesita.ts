# The lead walks once round the follow, who turns on her left foot.
0.7
0.45
0.4
0.45
0.4
0.45
0.4
0.45
0.4
0.45
0.4
0.45
0.4
0.45
0.4
0.45
0.4

primo  # the lead
0 place -25 230 0
0 hold left hand
0 hold right back
0 Spine p 3
0 Head y -12
1 turn left 45
2 step right
3 turn left 45
4 step right
5 turn left 45
6 step right
7 turn left 45
8 step right
9 turn left 45
10 step right
11 turn left 45
12 step right
13 turn left 45
14 step right
15 turn left 45
16 step right

secondo  # the follow
0 place 21 236 180
0 hold right hand
0 hold left shoulder
0 Spine p 3
0 Head y 10
1 pivot left 22.5
2 pivot left 22.5
3 pivot left 22.5
4 pivot left 22.5
5 pivot left 22.5
6 pivot left 22.5
7 pivot left 22.5
8 pivot left 22.5
9 pivot left 22.5
10 pivot left 22.5
11 pivot left 22.5
12 pivot left 22.5
13 pivot left 22.5
14 pivot left 22.5
15 pivot left 22.5
16 pivot left 22.5
1 RightLowerLeg p 30
1 RightFoot p 25
16 RightLowerLeg p 0
16 RightFoot p 0
