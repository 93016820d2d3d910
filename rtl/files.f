// Every vendor-neutral source, in dependency order. Tools read it with -F.
+incdir+.
-F common/files.f
-F arith/files.f
-F warp/files.f
-F sm/files.f
-F board/files.f
-F gemm/files.f
