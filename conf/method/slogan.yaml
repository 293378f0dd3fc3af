_target_: gdalab.methods.SLOGAN
name: slogan
warmup_epochs: 100
epochs: 30
lr: 0.001
weight_decay: 0.0
gamma: 0.003 # Of L_dis.
eta: 0.1 # Of L_inv.
beta: 0.5
tau: 0.95
# The ablations of Table 5:
target_loss: true
disentangle: true
intervene: true
# Departures from the paper:
freeze_norms: ${tuned:true}
adapt_lr_factor: ${tuned:0.1}
class_balanced: ${tuned:true}
