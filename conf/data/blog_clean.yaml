_target_: gdalab.data.node_benchmarks.blog_clean
family: blog_clean
level: node
pair: ${pair}
feature_noise: 0.0 # 0.3 gives a stand-in for blog.
seed: 0 # Of the noise.
