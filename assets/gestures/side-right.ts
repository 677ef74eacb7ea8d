# Both open to the lead's right, and close.
0.7
0.8
0.7

primo  # the lead
0 place -25 230 0
0 hold left hand
0 hold right back
0 Spine p 3
0 Head y -12
1 step right 0 42
2 step left

secondo  # the follow
0 place 21 236 180
0 hold right hand
0 hold left shoulder
0 Spine p 3
0 Head y 10
1 step left 0 -42
2 step right
