apiVersion: windows.k8s.io/v1
kind: GMSACredentialSpec
metadata:
  name: webapp01
credspec:
  CmsPlugins:
  - ActiveDirectory
  DomainJoinConfig:
    Sid: S-1-5-21-1111111111-2222222222-3333333333
    MachineAccountName: WebApp01
    Guid: 5f2c1a9e-7b34-4d68-9c01-3e8a6b7d2f45
    DnsTreeName: corp.example.com
    DnsName: corp.example.com
    NetBiosName: CORP
  ActiveDirectoryConfig:
    GroupManagedServiceAccounts:
    - Name: WebApp01
      Scope: corp.example.com
    - Name: WebApp01
      Scope: CORP
