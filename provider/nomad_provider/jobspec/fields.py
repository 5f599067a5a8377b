"""The fields of a job's JSON in Nomad 1.6 to 1.11. One that is not here is passed on as it is."""

from functools import cache

#: Maps whose keys and values are the user's own, so that even an empty value is content.
FREE_FORM = frozenset(
    {
        *("Add", "Args", "CanaryMeta", "Config", "Env", "GetterHeaders", "GetterOptions"),
        *("Header", "Meta", "Policy", "Set", "TaggedAddresses"),
    }
)
#: Maps from the user's names to blocks.
KEYED_BLOCKS = frozenset({"EnvoyGatewayBindAddresses", "Volumes"})

# Each block's fields, in the order of Nomad's Go client. A field is a string unless a kind
# follows: int, bool, any, a block, [a list of a kind] or {a map to a kind}.
_BLOCKS = {
    "Action": "Name Command Args:[str]",
    "Affinity": "LTarget RTarget Operand Weight:int",
    "Artifact": """GetterSource GetterOptions:{str} GetterHeaders:{str} GetterMode
        GetterInsecure:bool RelativeDest Chown:bool""",
    "CNI": "Args:{str}",
    "CSIMountOptions": "FSType MountFlags:[str]",
    "CSIPlugin": "ID Type MountDir StagePublishBaseDir HealthTimeout:int",
    "ChangeScript": "Command Args:[str] Timeout:int FailOnError:bool",
    "CheckRestart": "Limit:int Grace:int IgnoreWarnings:bool",
    "Connect": "Native:bool Gateway:Gateway SidecarService:SidecarService SidecarTask:SidecarTask",
    "Constraint": "LTarget RTarget Operand",
    "Consul": "Namespace Cluster Partition",
    "DNS": "Servers:[str] Searches:[str] Options:[str]",
    "Disconnect": "LostAfter:int StopOnClientAfter:int Replace:bool Reconcile",
    "DispatchPayload": "File",
    "EphemeralDisk": "Sticky:bool Migrate:bool SizeMB:int",
    "Expose": "Paths:[ExposePath] Path:[ExposePath]",
    "ExposePath": "Path Protocol LocalPathPort:int ListenerPort",
    "Gateway": "Proxy:GatewayProxy Ingress:Ingress Terminating:Terminating Mesh:Mesh",
    "GatewayBindAddress": "Name Address Port:int",
    "GatewayProxy": """ConnectTimeout:int EnvoyGatewayBindTaggedAddresses:bool
        EnvoyGatewayBindAddresses:{GatewayBindAddress} EnvoyGatewayNoDefaultBind:bool
        EnvoyDNSDiscoveryType Config:{any}""",
    "GatewayTLS": "Enabled:bool TLSMinVersion TLSMaxVersion CipherSuites:[str] SDS:GatewayTLSSDS",
    "GatewayTLSSDS": "ClusterName CertResource",
    "HTTPHeaderModifiers": "Add:{str} Set:{str} Remove:[str]",
    "Ingress": "TLS:GatewayTLS Listeners:[IngressListener]",
    "IngressListener": "Port:int Protocol Services:[IngressService]",
    "IngressService": """Name Hosts:[str] TLS:GatewayTLS RequestHeaders:HTTPHeaderModifiers
        ResponseHeaders:HTTPHeaderModifiers MaxConnections:int MaxPendingRequests:int
        MaxConcurrentRequests:int""",
    "Job": """Region Namespace ID Name Type Priority:int AllAtOnce:bool Datacenters:[str] NodePool
        Constraints:[Constraint] Affinities:[Affinity] TaskGroups:[TaskGroup] Update:Update
        Multiregion:Multiregion Spreads:[Spread] Periodic:Periodic ParameterizedJob:ParameterizedJob
        Reschedule:ReschedulePolicy Migrate:Migrate Meta:{str} UI:JobUI Stop:bool ParentID
        Dispatched:bool DispatchIdempotencyToken Payload ConsulNamespace VaultNamespace NomadTokenID
        Status StatusDescription Stable:bool Version:int SubmitTime:int CreateIndex:int
        ModifyIndex:int JobModifyIndex:int VersionTag:JobVersionTag ConsulToken VaultToken""",
    "JobUI": "Description Links:[JobUILink]",
    "JobUILink": "Label URL",
    "JobVersionTag": "Name Description TaggedTime:int",
    "Lifecycle": "Hook Sidecar:bool",
    "LinkedService": "Name CAFile CertFile KeyFile SNI",
    "Log": "MaxFiles:int MaxFileSizeMB:int Enabled:bool Disabled:bool",
    "Mesh": "",
    "MeshGateway": "Mode",
    "Migrate": "MaxParallel:int HealthCheck MinHealthyTime:int HealthyDeadline:int",
    "Multiregion": "Strategy:MultiregionStrategy Regions:[MultiregionRegion]",
    "MultiregionRegion": "Name Count:int Datacenters:[str] NodePool Meta:{str}",
    "MultiregionStrategy": "MaxParallel:int OnFailure",
    "NUMAResource": "Affinity Devices:[str]",
    "NetworkResource": """Mode Device CIDR IP DNS:DNS ReservedPorts:[Port] DynamicPorts:[Port]
        Hostname MBits:int CNI:CNI""",
    "ParameterizedJob": "Payload MetaRequired:[str] MetaOptional:[str]",
    "Periodic": "Enabled:bool Spec Specs:[str] SpecType ProhibitOverlap:bool TimeZone",
    "Port": "Label Value:int To:int HostNetwork IgnoreCollision:bool",
    "Proxy": """LocalServiceAddress LocalServicePort:int Expose:Expose ExposeConfig:Expose
        Upstreams:[Upstream] TransparentProxy:TransparentProxy Config:{any}""",
    "RequestedDevice": "Name Count:int Constraints:[Constraint] Affinities:[Affinity]",
    "ReschedulePolicy": """Attempts:int Interval:int Delay:int DelayFunction MaxDelay:int
        Unlimited:bool""",
    "Resources": """CPU:int Cores:int MemoryMB:int MemoryMaxMB:int DiskMB:int
        Networks:[NetworkResource] Devices:[RequestedDevice] NUMA:NUMAResource SecretsMB:int
        IOPS:int""",
    "RestartPolicy": "Interval:int Attempts:int Delay:int Mode RenderTemplates:bool",
    "ScalingPolicy": """Min:int Max:int Policy:{any} Enabled:bool Type ID Namespace Target:{str}
        CreateIndex:int ModifyIndex:int""",
    "Schedule": "Cron:ScheduleCron",
    "ScheduleCron": "Start End Timezone",
    "Secret": "Name Provider Path Config:{any} Env:{str}",
    "Service": """Name Tags:[str] CanaryTags:[str] EnableTagOverride:bool PortLabel AddressMode
        Address Checks:[ServiceCheck] CheckRestart:CheckRestart Connect:Connect Meta:{str}
        CanaryMeta:{str} TaggedAddresses:{str} TaskName OnUpdate Identity:WorkloadIdentity
        Weights:ServiceWeights Provider Cluster Kind""",
    "ServiceCheck": """Name Type Command Args:[str] Path Protocol PortLabel Expose:bool AddressMode
        Advertise Interval:int Timeout:int InitialStatus Notes TLSServerName TLSSkipVerify:bool
        Header:{[str]} Method CheckRestart:CheckRestart GRPCService GRPCUseTLS:bool TaskName
        SuccessBeforePassing:int FailuresBeforeCritical:int FailuresBeforeWarning:int Body
        OnUpdate""",
    "ServiceWeights": "Passing:int Warning:int",
    "SidecarService": "Tags:[str] Port Proxy:Proxy DisableDefaultTCPCheck:bool Meta:{str}",
    "SidecarTask": """Name Driver User Config:{any} Env:{str} Resources:Resources Meta:{str}
        KillTimeout:int LogConfig:Log ShutdownDelay:int KillSignal VolumeMounts:[VolumeMount]
        Identities:[WorkloadIdentity]""",
    "Spread": "Attribute Weight:int SpreadTarget:[SpreadTarget]",
    "SpreadTarget": "Value Percent:int",
    "Task": """Name Driver User Lifecycle:Lifecycle Config:{any} Constraints:[Constraint]
        Affinities:[Affinity] Env:{str} Services:[Service] Resources:Resources
        RestartPolicy:RestartPolicy Meta:{str} KillTimeout:int LogConfig:Log Artifacts:[Artifact]
        Vault:Vault Consul:Consul Templates:[Template] DispatchPayload:DispatchPayload
        VolumeMounts:[VolumeMount] CSIPluginConfig:CSIPlugin Leader:bool ShutdownDelay:int
        KillSignal Kind ScalingPolicies:[ScalingPolicy] Secrets:[Secret] Identity:WorkloadIdentity
        Identities:[WorkloadIdentity] Actions:[Action] Schedule:Schedule""",
    "TaskGroup": """Name Count:int Constraints:[Constraint] Affinities:[Affinity] Tasks:[Task]
        Spreads:[Spread] Volumes:{VolumeRequest} RestartPolicy:RestartPolicy Disconnect:Disconnect
        ReschedulePolicy:ReschedulePolicy EphemeralDisk:EphemeralDisk Update:Update Migrate:Migrate
        Networks:[NetworkResource] Meta:{str} Services:[Service] ShutdownDelay:int
        StopAfterClientDisconnect:int MaxClientDisconnect:int Scaling:ScalingPolicy Consul:Consul
        PreventRescheduleOnLost:bool""",
    "Template": """SourcePath DestPath EmbeddedTmpl ChangeMode ChangeScript:ChangeScript
        ChangeSignal Once:bool Splay:int Perms Uid:int Gid:int LeftDelim RightDelim Envvars:bool
        VaultGrace:int Wait:Wait ErrMissingKey:bool""",
    "Terminating": "Services:[LinkedService]",
    "TransparentProxy": """UID OutboundPort:int ExcludeInboundPorts:[str] ExcludeOutboundPorts:[int]
        ExcludeOutboundCIDRs:[str] ExcludeUIDs:[str] NoDNS:bool""",
    "Update": """Stagger:int MaxParallel:int HealthCheck MinHealthyTime:int HealthyDeadline:int
        ProgressDeadline:int Canary:int AutoRevert:bool AutoPromote:bool""",
    "Upstream": """DestinationName DestinationNamespace DestinationPeer DestinationPartition
        DestinationType LocalBindPort:int Datacenter LocalBindAddress LocalBindSocketPath
        LocalBindSocketMode MeshGateway:MeshGateway Config:{any}""",
    "Vault": """Policies:[str] Role Namespace Cluster Env:bool DisableFile:bool ChangeMode
        ChangeSignal AllowTokenExpiration:bool""",
    "VolumeMount": "Volume Destination ReadOnly:bool PropagationMode SELinuxLabel",
    "VolumeRequest": """Name Type Source ReadOnly:bool Sticky:bool AccessMode AttachmentMode
        MountOptions:CSIMountOptions PerAlloc:bool""",
    "Wait": "Min:int Max:int",
    "WorkloadIdentity": """Name Audience:[str] ChangeMode ChangeSignal Env:bool File:bool Filepath
        ServiceName TTL:int""",
}


@cache
def kinds(block: str) -> dict[str, str]:
    """Return the kind of each field of a block, in order."""
    fields = (field.partition(":") for field in _BLOCKS[block].split())
    return {name: kind or "str" for name, _, kind in fields}


def is_block(kind: str) -> bool:
    return kind in _BLOCKS
