0.9
0.7
1.1

0 Hips p 8
0 Spine p 9
0 Chest p 8
0 UpperChest p 6
0 Neck p 12
0 Head p 9
2 Hips p 0
2 Spine p 0
2 Chest p 0
2 UpperChest p 0
2 Neck p 0
2 Head p 0
