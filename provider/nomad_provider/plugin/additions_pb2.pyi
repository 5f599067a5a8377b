from tf.gen import tfplugin_pb2 as _tfplugin_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AttributeAdditions(_message.Message):
    __slots__ = ("write_only",)
    WRITE_ONLY_FIELD_NUMBER: _ClassVar[int]
    write_only: bool
    def __init__(self, write_only: bool = ...) -> None: ...

class ProviderSchemaAdditions(_message.Message):
    __slots__ = ("ephemeral_resource_schemas",)
    class EphemeralResourceSchemasEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _tfplugin_pb2.Schema
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_tfplugin_pb2.Schema, _Mapping]] = ...) -> None: ...
    EPHEMERAL_RESOURCE_SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    ephemeral_resource_schemas: _containers.MessageMap[str, _tfplugin_pb2.Schema]
    def __init__(self, ephemeral_resource_schemas: _Optional[_Mapping[str, _tfplugin_pb2.Schema]] = ...) -> None: ...

class Capabilities(_message.Message):
    __slots__ = ("write_only_attributes_allowed",)
    WRITE_ONLY_ATTRIBUTES_ALLOWED_FIELD_NUMBER: _ClassVar[int]
    write_only_attributes_allowed: bool
    def __init__(self, write_only_attributes_allowed: bool = ...) -> None: ...

class ConfigRequest(_message.Message):
    __slots__ = ("type_name", "config", "client_capabilities")
    TYPE_NAME_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CLIENT_CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    type_name: str
    config: _tfplugin_pb2.DynamicValue
    client_capabilities: Capabilities
    def __init__(self, type_name: _Optional[str] = ..., config: _Optional[_Union[_tfplugin_pb2.DynamicValue, _Mapping]] = ..., client_capabilities: _Optional[_Union[Capabilities, _Mapping]] = ...) -> None: ...

class OpenEphemeralResponse(_message.Message):
    __slots__ = ("diagnostics", "result")
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    diagnostics: _containers.RepeatedCompositeFieldContainer[_tfplugin_pb2.Diagnostic]
    result: _tfplugin_pb2.DynamicValue
    def __init__(self, diagnostics: _Optional[_Iterable[_Union[_tfplugin_pb2.Diagnostic, _Mapping]]] = ..., result: _Optional[_Union[_tfplugin_pb2.DynamicValue, _Mapping]] = ...) -> None: ...
