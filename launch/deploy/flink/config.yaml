# A small Flink cluster that listens on loopback only. The script `cluster` adds the ports.
jobmanager.rpc.address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
# Jobs come from the job server. Uploads would let any web page that you visit run a program.
web.submit.enable: false

# Jobs are spread over both TaskManagers, and either has room for all of a job if the other dies.
taskmanager.numberOfTaskSlots: 2
taskmanager.load-balance.mode: SLOTS
heartbeat.interval: 2s
# A busy machine can take more than the usual ten seconds to answer.
pekko.ask.timeout: 2min
pekko.lookup.timeout: 2min

# Flink's own start-up scripts would work these out from a total. Only descriptors pass through Flink.
taskmanager.cpu.cores: 1
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.task.heap.size: 384m
taskmanager.memory.task.off-heap.size: 0b
taskmanager.memory.managed.size: 512m
taskmanager.memory.network.min: 128m
taskmanager.memory.network.max: 128m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
