<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="zh_CN">
  <context>
    <name>Stargrove</name>
    <message>
      <source>&amp;Agents</source>
      <translation>智能体(&amp;A)</translation>
    </message>
    <message>
      <source>&amp;Edit</source>
      <translation>编辑(&amp;E)</translation>
    </message>
    <message>
      <source>&amp;File</source>
      <translation>文件(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;Help</source>
      <translation>帮助(&amp;H)</translation>
    </message>
    <message>
      <source>&amp;Map</source>
      <translation>星图(&amp;M)</translation>
    </message>
    <message>
      <source>&amp;Session</source>
      <translation>会话(&amp;S)</translation>
    </message>
    <message>
      <source>&amp;Tools</source>
      <translation>工具(&amp;T)</translation>
    </message>
    <message>
      <source>&amp;View</source>
      <translation>视图(&amp;V)</translation>
    </message>
    <message>
      <source>, about {count} min</source>
      <translation>，约 {count} 分钟</translation>
    </message>
    <message>
      <source>A caller is matched exactly; write its whole name.</source>
      <translation>调用方按全名精确匹配；请写出完整名称。</translation>
    </message>
    <message>
      <source>A child cannot be named {name}; choose another name.</source>
      <translation>子智能体不能叫 {name}；请换一个名字。</translation>
    </message>
    <message>
      <source>A child needs money, and the agent {name} can spare {spare}; give it some of that, or do this work without a child.</source>
      <translation>子智能体需要预算，而智能体 {name} 最多能拨出 {spare}；请从中分给它一些，或不用子智能体完成这项工作。</translation>
    </message>
    <message>
      <source>A child's cap on {name} can be at most {most} under this parent; ask for less.</source>
      <translation>在这个父智能体下，子智能体的 {name} 上限最多为 {most}；请调低。</translation>
    </message>
    <message>
      <source>A command that passes when it is done</source>
      <translation>完成后应能通过的命令</translation>
    </message>
    <message>
      <source>A command, a path or a model's name is plain text of at most {limit} characters.</source>
      <translation>命令、路径和模型名称须为纯文本，最多 {limit} 个字符。</translation>
    </message>
    <message>
      <source>A connector reads GitHub, Slack, Notion, Zendesk or Gmail into a subject, when you ask it to. It changes nothing there, and its token stays in this computer's keyring.</source>
      <translation>连接器只在你要求时，把 GitHub、Slack、Notion、Zendesk 或 Gmail 的内容读入一个主题。它不会改动那边的任何内容，令牌保存在本机的密钥环中。</translation>
    </message>
    <message>
      <source>A digest holds at most {limit} characters; shorten it.</source>
      <translation>概要最多 {limit} 个字符，请缩短。</translation>
    </message>
    <message>
      <source>A directive holds at most {limit} characters; put the details in a file of the repository.</source>
      <translation>指令最多 {limit} 个字符；请把细节写进仓库里的文件。</translation>
    </message>
    <message>
      <source>A field is longer than {limit} characters; shorten it.</source>
      <translation>有一项超过了 {limit} 个字符，请缩短。</translation>
    </message>
    <message>
      <source>A folder with a git repository</source>
      <translation>含有 git 仓库的文件夹</translation>
    </message>
    <message>
      <source>A fork starts clean or from a summary, not both; choose one.</source>
      <translation>分叉只能从空白或从摘要开始，请选择其中一种。</translation>
    </message>
    <message>
      <source>A goal holds at most {limit} characters; put the details in a file of the repository.</source>
      <translation>目标最多 {limit} 个字符；请把细节写进仓库里的文件。</translation>
    </message>
    <message>
      <source>A graphics card or Apple silicon, if there is one</source>
      <translation>独立显卡或 Apple 芯片（如果有）</translation>
    </message>
    <message>
      <source>A key or password in what was recalled was masked.</source>
      <translation>回忆内容中的密钥或密码已被遮盖。</translation>
    </message>
    <message>
      <source>A key or password was masked before this went to the model.</source>
      <translation>发给模型之前，已遮盖其中的密钥或密码。</translation>
    </message>
    <message>
      <source>A key or password was sent unmasked, as you chose.</source>
      <translation>按你的选择，密钥或密码已原样发送。</translation>
    </message>
    <message>
      <source>A label does nothing by itself. The policy's rules say what it keeps from whom.</source>
      <translation>标签本身不起作用。对谁拦下什么，由策略的规则决定。</translation>
    </message>
    <message>
      <source>A later import continued {count}, which stay as part of it.</source>
      <translation>有 {count} 个对话在之后的导入中得到延续，将作为那次导入的一部分保留。</translation>
    </message>
    <message>
      <source>A limit that you gave may not have been understood. Check the caps.</source>
      <translation>你给的某个限制可能没被理解，请核对各项上限。</translation>
    </message>
    <message>
      <source>A link joins two sessions of one subject; choose those.</source>
      <translation>关联只能连接同一主题下的两个会话；请重新选择。</translation>
    </message>
    <message>
      <source>A linked folder, such as an Obsidian vault, is kept up to date as its notes, PDFs, Word files and mail change. Stargrove never writes into it.</source>
      <translation>关联的文件夹（例如 Obsidian 仓库）会随其中笔记、PDF、Word 文件和邮件的变化保持最新。Stargrove 不会向其中写入任何内容。</translation>
    </message>
    <message>
      <source>A local model, if one is strong enough</source>
      <translation>本地模型（如果足够强）</translation>
    </message>
    <message>
      <source>A memory takes 1 to {limit} characters; reword it.</source>
      <translation>一条记忆需要 1 到 {limit} 个字符；请改写。</translation>
    </message>
    <message>
      <source>A message to an agent holds at most {limit} characters; shorten it.</source>
      <translation>给智能体的消息最多 {limit} 个字符；请缩短。</translation>
    </message>
    <message>
      <source>A model on this computer</source>
      <translation>本机上的模型</translation>
    </message>
    <message>
      <source>A more exact embedder, and a much slower one.</source>
      <translation>更精确的嵌入模型，速度也慢得多。</translation>
    </message>
    <message>
      <source>A new branch: {title}</source>
      <translation>新分支：{title}</translation>
    </message>
    <message>
      <source>A new star</source>
      <translation>一颗新星</translation>
    </message>
    <message>
      <source>A new star starts from the conclusions of each, and links back to them.</source>
      <translation>新星从各分支的结论开始，并连回每个分支。</translation>
    </message>
    <message>
      <source>A new topic: {title}</source>
      <translation>新话题：{title}</translation>
    </message>
    <message>
      <source>A note for the next message</source>
      <translation>给下一条消息的备注</translation>
    </message>
    <message>
      <source>A profile is a named preset of prompt, model, skills and tools. Choose one when you fork with options.</source>
      <translation>预设是一组有名字的提示、模型、技能和工具，可在“自定义分叉”时选用。</translation>
    </message>
    <message>
      <source>A provider</source>
      <translation>模型服务商</translation>
    </message>
    <message>
      <source>A provider chosen here gets the text that you store and search for.</source>
      <translation>在这里选用服务商，它就会收到你保存和搜索的文字。</translation>
    </message>
    <message>
      <source>A provider chosen here gets your conversations in the background, within the monthly cap.</source>
      <translation>在此选择的服务商会在后台收到你的对话，用量不超过每月上限。</translation>
    </message>
    <message>
      <source>A provider's name takes letters, digits, dots and dashes, and cannot be another service's; choose another.</source>
      <translation>服务商名称只能包含文字、数字、点和短横线，且不能与其他服务重名；请换一个。</translation>
    </message>
    <message>
      <source>A provider's…</source>
      <translation>服务商的模型…</translation>
    </message>
    <message>
      <source>A reason holds at most {limit} characters; shorten it.</source>
      <translation>原因最多 {limit} 个字符；请缩短。</translation>
    </message>
    <message>
      <source>A scope holds at most {limit} characters; shorten it.</source>
      <translation>范围最多 {limit} 个字符，请缩短。</translation>
    </message>
    <message>
      <source>A session cannot bring in itself; choose another star.</source>
      <translation>会话不能引用自己，请选择另一颗星。</translation>
    </message>
    <message>
      <source>A skill is a folder with a SKILL.md. A model loads one when it needs it, or you bring one in with @.</source>
      <translation>技能是含有 SKILL.md 的文件夹。模型需要时会自行加载，你也可以用 @ 引用。</translation>
    </message>
    <message>
      <source>A star, a skill, or words from a message or document</source>
      <translation>星、技能，或消息与文档中的词语</translation>
    </message>
    <message>
      <source>A step can pass its allowance by the cost of one request to the model.</source>
      <translation>单个步骤最多会超出额度一次模型请求的费用。</translation>
    </message>
    <message>
      <source>A step can pass its allowance by the cost of two requests to the model.</source>
      <translation>单个步骤最多会超出额度两次模型请求的费用。</translation>
    </message>
    <message>
      <source>A step can pass its allowance by what the model spends in a tenth of a second, plus two requests.</source>
      <translation>单个步骤最多会超出额度两次请求的费用，外加模型在十分之一秒内的花费。</translation>
    </message>
    <message>
      <source>A step's prompt can have up to {limit} characters; shorten it.</source>
      <translation>步骤的提示词最多 {limit} 个字符；请缩短。</translation>
    </message>
    <message>
      <source>A summary holds at most {limit} characters; shorten it.</source>
      <translation>小结最多 {limit} 个字符；请缩短。</translation>
    </message>
    <message>
      <source>A summary of it</source>
      <translation>历史的摘要</translation>
    </message>
    <message>
      <source>A text takes at most {limit} labels; remove some.</source>
      <translation>一段文本最多有 {limit} 个标签；请移除一些。</translation>
    </message>
    <message>
      <source>A tiny English model for trying things out. It makes many mistakes.</source>
      <translation>仅供试用的微型英文模型，经常出错。</translation>
    </message>
    <message>
      <source>A title holds at most {limit} characters; shorten it.</source>
      <translation>标题最多 {limit} 个字符；请缩短。</translation>
    </message>
    <message>
      <source>A token is in a field that is stored in the open; give it only as the token.</source>
      <translation>令牌被填进了明文保存的栏位，请只把它填在令牌一栏。</translation>
    </message>
    <message>
      <source>A token is not sent on to another address; give that one's too.</source>
      <translation>令牌不会转发到另一个地址，请同时填写新地址的令牌。</translation>
    </message>
    <message>
      <source>A tool cannot be named {name}; use up to 64 letters, digits, _ and -.</source>
      <translation>工具不能命名为 {name}，请使用至多 64 个字母、数字、_ 和 -。</translation>
    </message>
    <message>
      <source>About</source>
      <translation>内容</translation>
    </message>
    <message>
      <source>About Stargrove</source>
      <translation>关于 Stargrove</translation>
    </message>
    <message>
      <source>Accept</source>
      <translation>接受</translation>
    </message>
    <message>
      <source>Accept the split</source>
      <translation>接受拆分</translation>
    </message>
    <message>
      <source>Account</source>
      <translation>账户</translation>
    </message>
    <message>
      <source>Act on the selection…</source>
      <translation>对所选内容操作…</translation>
    </message>
    <message>
      <source>Actions…</source>
      <translation>操作…</translation>
    </message>
    <message>
      <source>Add</source>
      <translation>添加</translation>
    </message>
    <message>
      <source>Add CSV export in ~/code/shop until pytest passes, and spend at most $2.</source>
      <translation>在 ~/code/shop 里添加 CSV 导出，直到 pytest 通过，最多花 2 美元。</translation>
    </message>
    <message>
      <source>Add a connector…</source>
      <translation>添加连接器…</translation>
    </message>
    <message>
      <source>Add a folder…</source>
      <translation>添加文件夹…</translation>
    </message>
    <message>
      <source>Add a key</source>
      <translation>添加密钥</translation>
    </message>
    <message>
      <source>Add a key…</source>
      <translation>添加密钥…</translation>
    </message>
    <message>
      <source>Add the embedder too? It compares texts by meaning, on this computer.</source>
      <translation>要同时添加嵌入模型吗？它在本机按语义比较文本。</translation>
    </message>
    <message>
      <source>Add this to {file}, and start Codex again.</source>
      <translation>把它添加到 {file}，然后重新启动 Codex。</translation>
    </message>
    <message>
      <source>Added</source>
      <translation>新增</translation>
    </message>
    <message>
      <source>Address</source>
      <translation>地址</translation>
    </message>
    <message>
      <source>Add…</source>
      <translation>添加…</translation>
    </message>
    <message>
      <source>After an erasure</source>
      <translation>抹除后</translation>
    </message>
    <message>
      <source>After the inherited one</source>
      <translation>在继承的提示之后</translation>
    </message>
    <message>
      <source>Agent</source>
      <translation>智能体</translation>
    </message>
    <message>
      <source>Agent dashboard</source>
      <translation>智能体面板</translation>
    </message>
    <message>
      <source>Agent “{name}”: {state}</source>
      <translation>智能体“{name}”：{state}</translation>
    </message>
    <message>
      <source>Agent: {state}</source>
      <translation>智能体：{state}</translation>
    </message>
    <message>
      <source>Agents</source>
      <translation>智能体</translation>
    </message>
    <message>
      <source>Agents are still at work; pause them and try again.</source>
      <translation>仍有智能体在工作；请先暂停它们，再试一次。</translation>
    </message>
    <message>
      <source>Agents are still working</source>
      <translation>智能体仍在工作</translation>
    </message>
    <message>
      <source>Agents in several repositories are named {name}; give the id instead.</source>
      <translation>多个仓库里都有名为 {name} 的智能体；请改用它的 ID。</translation>
    </message>
    <message>
      <source>Agents need git {needed} or later, and this is {found}. Update git.</source>
      <translation>智能体需要 git {needed} 或更高版本，而当前是 {found}。请更新 git。</translation>
    </message>
    <message>
      <source>Agents need git. Install it from git-scm.com, and try again.</source>
      <translation>智能体需要 git。请从 git-scm.com 安装后再试。</translation>
    </message>
    <message>
      <source>Agents still working: {count}</source>
      <translation>还有 {count} 个智能体在工作</translation>
    </message>
    <message>
      <source>Agents' branches and commits, and the transcripts that their own programs keep</source>
      <translation>智能体的分支和提交，以及它们所用程序自行保存的记录</translation>
    </message>
    <message>
      <source>Agents' worktrees</source>
      <translation>智能体的工作树</translation>
    </message>
    <message>
      <source>All</source>
      <translation>全部</translation>
    </message>
    <message>
      <source>All files (*)</source>
      <translation>所有文件 (*)</translation>
    </message>
    <message>
      <source>All labels</source>
      <translation>所有标签</translation>
    </message>
    <message>
      <source>All projects</source>
      <translation>所有项目</translation>
    </message>
    <message>
      <source>All subjects</source>
      <translation>所有主题</translation>
    </message>
    <message>
      <source>All threads</source>
      <translation>全部工单</translation>
    </message>
    <message>
      <source>Allow remote models</source>
      <translation>允许远程模型</translation>
    </message>
    <message>
      <source>Already have one?</source>
      <translation>已经有模型？</translation>
    </message>
    <message>
      <source>Also names its branch</source>
      <translation>也用作它的分支名</translation>
    </message>
    <message>
      <source>Also recall from these subjects</source>
      <translation>同时从这些主题中回忆</translation>
    </message>
    <message>
      <source>An address is stored in the open, so it cannot hold a password or a query; remove that part.</source>
      <translation>地址以明文保存，不能包含密码或查询参数；请删去这部分。</translation>
    </message>
    <message>
      <source>An agent can change only the caps of its own children.</source>
      <translation>智能体只能更改自己的子智能体的上限。</translation>
    </message>
    <message>
      <source>An agent can read a ticked subject and add to it, and may send what it reads to its own provider. Local-only subjects are not offered.</source>
      <translation>智能体可以读取勾选的主题并向其中添加内容，也可能把读到的内容发给它自己的服务商。仅限本地的主题不会列出。</translation>
    </message>
    <message>
      <source>An agent has at most {limit} paths and as many commands; name fewer.</source>
      <translation>一个智能体最多有 {limit} 个路径和同样多的命令；请减少一些。</translation>
    </message>
    <message>
      <source>An agent is at work in this session; tell the agent, or fork the session to talk about it.</source>
      <translation>智能体正在这个会话里工作；请给它留言，或分叉出新会话来讨论。</translation>
    </message>
    <message>
      <source>An agent is still at work there; pause it or kill it, and try again.</source>
      <translation>那里仍有智能体在工作；请先暂停或终止它，再试一次。</translation>
    </message>
    <message>
      <source>An agent needs a goal and a repository; fill them in.</source>
      <translation>智能体需要目标和仓库；请填写。</translation>
    </message>
    <message>
      <source>An agent works towards a goal in a repository, on a branch of its own.</source>
      <translation>智能体在仓库中使用自己的分支，朝着一个目标工作。</translation>
    </message>
    <message>
      <source>An agent's budget: left</source>
      <translation>智能体的预算：剩余</translation>
    </message>
    <message>
      <source>An agent's budget: set aside</source>
      <translation>智能体的预算：已预留</translation>
    </message>
    <message>
      <source>An agent's budget: spent</source>
      <translation>智能体的预算：已花费</translation>
    </message>
    <message>
      <source>An agent's name is 1 to {most} letters, digits, - or _, and does not begin with -.</source>
      <translation>智能体的名字由 1 到 {most} 个文字、数字、- 或 _ 组成，且不能以 - 开头。</translation>
    </message>
    <message>
      <source>An answer is still being written there; wait for it, or stop it.</source>
      <translation>那里还有回答正在生成；请等它完成，或将其停止。</translation>
    </message>
    <message>
      <source>An embedder, which compares texts by meaning, in English and Chinese.</source>
      <translation>按语义比较文本的嵌入模型，支持中英文。</translation>
    </message>
    <message>
      <source>An episode needs a text or a payload; give one.</source>
      <translation>一条记录需要文字或数据；请提供其中之一。</translation>
    </message>
    <message>
      <source>An episode's payload must be plain JSON; change it.</source>
      <translation>记录的数据必须是普通的 JSON；请修改。</translation>
    </message>
    <message>
      <source>An erasure has not finished; open Stargrove once, and try again.</source>
      <translation>有一次抹除尚未完成；请先打开一次 Stargrove，然后重试。</translation>
    </message>
    <message>
      <source>An export cannot take the place of {path}; give the name of a zip file.</source>
      <translation>导出文件不能取代 {path}；请给出一个 zip 文件名。</translation>
    </message>
    <message>
      <source>An export is still being written; wait for it to end.</source>
      <translation>导出尚未完成；请等它结束。</translation>
    </message>
    <message>
      <source>An insight takes 1 to {limit} characters; reword it.</source>
      <translation>心得需要 1 到 {limit} 个字符，请改写。</translation>
    </message>
    <message>
      <source>An iteration takes these steps in turn. A change reaches each agent at its next step.</source>
      <translation>每一轮依次执行这些步骤。修改会从各智能体的下一个步骤起生效。</translation>
    </message>
    <message>
      <source>An older Stargrove is using {path}, which needs an upgrade; close it and try again.</source>
      <translation>旧版 Stargrove 正在使用需要升级的 {path}；请关闭它后重试。</translation>
    </message>
    <message>
      <source>Another Stargrove is upgrading, restoring or moving {path}; wait for it to finish.</source>
      <translation>另一个 Stargrove 正在升级、恢复或移动 {path}；请等它完成。</translation>
    </message>
    <message>
      <source>Another program has locked {path}; close it and try again.</source>
      <translation>{path} 已被其他程序锁定；请关闭该程序后重试。</translation>
    </message>
    <message>
      <source>Another program is reading {path}, so its log cannot be emptied yet; close that program.</source>
      <translation>另一个程序正在读取 {path}，暂时无法清空其日志；请关闭该程序。</translation>
    </message>
    <message>
      <source>Another program knew this of you. What you accept is remembered in its subject, and can be edited there. What you decline is dropped.</source>
      <translation>这些是另一个程序对你的了解。接受的内容会记在所属主题中，并可在那里编辑；拒绝的内容会被丢弃。</translation>
    </message>
    <message>
      <source>Another skill has this name</source>
      <translation>已有同名的其他技能</translation>
    </message>
    <message>
      <source>Answer length (tokens)</source>
      <translation>回答长度（词元）</translation>
    </message>
    <message>
      <source>Answered</source>
      <translation>已回答</translation>
    </message>
    <message>
      <source>Answers</source>
      <translation>解答</translation>
    </message>
    <message>
      <source>Any GPU, even an integrated one</source>
      <translation>任何 GPU，包括集成显卡</translation>
    </message>
    <message>
      <source>Any OpenAI-compatible server</source>
      <translation>任何兼容 OpenAI 的服务器</translation>
    </message>
    <message>
      <source>Any caller</source>
      <translation>任何调用方</translation>
    </message>
    <message>
      <source>Any time</source>
      <translation>不限时间</translation>
    </message>
    <message>
      <source>App password</source>
      <translation>应用专用密码</translation>
    </message>
    <message>
      <source>Applied</source>
      <translation>已采用的</translation>
    </message>
    <message>
      <source>Approve</source>
      <translation>批准</translation>
    </message>
    <message>
      <source>Approved</source>
      <translation>已批准</translation>
    </message>
    <message>
      <source>Archive</source>
      <translation>归档</translation>
    </message>
    <message>
      <source>Archived</source>
      <translation>已归档</translation>
    </message>
    <message>
      <source>Arrows move, Enter drops, Escape cancels</source>
      <translation>方向键移动，Enter 放下，Esc 取消</translation>
    </message>
    <message>
      <source>As inherited</source>
      <translation>沿用继承的</translation>
    </message>
    <message>
      <source>As trees</source>
      <translation>按树排列</translation>
    </message>
    <message>
      <source>Ask</source>
      <translation>询问</translation>
    </message>
    <message>
      <source>Ask again, with the keys and passwords in this conversation unmasked.</source>
      <translation>重新提问，这次不遮盖这段对话中的密钥和密码。</translation>
    </message>
    <message>
      <source>Ask anything. Drop a file here to attach it, or type @ to bring in another star. When a side question comes up, fork and give it room.</source>
      <translation>想问什么都可以。把文件拖到这里即可附加，输入 @ 可引用另一颗星。冒出题外话时，分叉给它留出空间。</translation>
    </message>
    <message>
      <source>Ask before: {step}</source>
      <translation>此步骤前先询问：{step}</translation>
    </message>
    <message>
      <source>Ask several models</source>
      <translation>询问多个模型</translation>
    </message>
    <message>
      <source>Ask several models…</source>
      <translation>询问多个模型…</translation>
    </message>
    <message>
      <source>Asked to end at once</source>
      <translation>要求立即终止</translation>
    </message>
    <message>
      <source>Asked to finish</source>
      <translation>要求收尾</translation>
    </message>
    <message>
      <source>Asked to pause</source>
      <translation>要求暂停</translation>
    </message>
    <message>
      <source>Asked to resume</source>
      <translation>要求继续</translation>
    </message>
    <message>
      <source>Asked to stop</source>
      <translation>要求停止</translation>
    </message>
    <message>
      <source>Assignment</source>
      <translation>任务</translation>
    </message>
    <message>
      <source>At most {limit} things can be brought in at once; choose fewer.</source>
      <translation>一次最多引用 {limit} 项，请少选一些。</translation>
    </message>
    <message>
      <source>At risk</source>
      <translation>有风险</translation>
    </message>
    <message>
      <source>Attach files</source>
      <translation>附加文件</translation>
    </message>
    <message>
      <source>Attach files…</source>
      <translation>附加文件…</translation>
    </message>
    <message>
      <source>Attached files</source>
      <translation>附件</translation>
    </message>
    <message>
      <source>Attachment</source>
      <translation>附件</translation>
    </message>
    <message>
      <source>Attachments</source>
      <translation>附件</translation>
    </message>
    <message>
      <source>Automatic</source>
      <translation>自动</translation>
    </message>
    <message>
      <source>Automatically</source>
      <translation>自动</translation>
    </message>
    <message>
      <source>Back</source>
      <translation>后退</translation>
    </message>
    <message>
      <source>Back up now</source>
      <translation>立即备份</translation>
    </message>
    <message>
      <source>Backed up, and the file is sound.</source>
      <translation>已备份，文件完好。</translation>
    </message>
    <message>
      <source>Backend</source>
      <translation>后端</translation>
    </message>
    <message>
      <source>Background work has reached this month's cap for remote models; raise the cap, or choose a local model.</source>
      <translation>后台工作已达到本月的远程模型用量上限；请调高上限，或改用本地模型。</translation>
    </message>
    <message>
      <source>Backing up…</source>
      <translation>正在备份…</translation>
    </message>
    <message>
      <source>Backup folder</source>
      <translation>备份文件夹</translation>
    </message>
    <message>
      <source>Backups</source>
      <translation>备份</translation>
    </message>
    <message>
      <source>Bank account</source>
      <translation>银行账户</translation>
    </message>
    <message>
      <source>Before a restore</source>
      <translation>恢复前</translation>
    </message>
    <message>
      <source>Before an upgrade</source>
      <translation>升级前</translation>
    </message>
    <message>
      <source>Before it</source>
      <translation>在它之前</translation>
    </message>
    <message>
      <source>Being answered</source>
      <translation>正在回答</translation>
    </message>
    <message>
      <source>Binary</source>
      <translation>二进制</translation>
    </message>
    <message>
      <source>Blank: {count}</source>
      <translation>空白：{count}</translation>
    </message>
    <message>
      <source>Bookmark</source>
      <translation>加书签</translation>
    </message>
    <message>
      <source>Bookmarks</source>
      <translation>书签</translation>
    </message>
    <message>
      <source>Branch</source>
      <translation>分支</translation>
    </message>
    <message>
      <source>Branch cache</source>
      <translation>分支缓存</translation>
    </message>
    <message>
      <source>Branch cache on disk</source>
      <translation>磁盘上的分支缓存</translation>
    </message>
    <message>
      <source>Branch to start from</source>
      <translation>起始分支</translation>
    </message>
    <message>
      <source>Break off now, with its children. It can be resumed.</source>
      <translation>连同子智能体立即中断，之后可以继续。</translation>
    </message>
    <message>
      <source>Brief</source>
      <translation>简报</translation>
    </message>
    <message>
      <source>Bring in</source>
      <translation>引用</translation>
    </message>
    <message>
      <source>Bring it in?</source>
      <translation>引用过来？</translation>
    </message>
    <message>
      <source>Budget (US$)</source>
      <translation>预算（美元）</translation>
    </message>
    <message>
      <source>By</source>
      <translation>操作者</translation>
    </message>
    <message>
      <source>Caller type</source>
      <translation>调用方类型</translation>
    </message>
    <message>
      <source>Caller's id</source>
      <translation>调用方 ID</translation>
    </message>
    <message>
      <source>Caller's type</source>
      <translation>调用方类型</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Caps changed</source>
      <translation>上限已修改</translation>
    </message>
    <message>
      <source>Caps…</source>
      <translation>上限…</translation>
    </message>
    <message>
      <source>Card number</source>
      <translation>银行卡号</translation>
    </message>
    <message>
      <source>Central sentences, with no model</source>
      <translation>核心句子（不用模型）</translation>
    </message>
    <message>
      <source>Change</source>
      <translation>修改</translation>
    </message>
    <message>
      <source>Change how much it may spend and do.</source>
      <translation>修改它可用的费用、时间和轮数。</translation>
    </message>
    <message>
      <source>Change the caps</source>
      <translation>修改上限</translation>
    </message>
    <message>
      <source>Changed files</source>
      <translation>改动的文件</translation>
    </message>
    <message>
      <source>Changes</source>
      <translation>改动</translation>
    </message>
    <message>
      <source>Changes outside the scope were undone: {paths}</source>
      <translation>范围之外的改动已撤销：{paths}</translation>
    </message>
    <message>
      <source>Changes…</source>
      <translation>改动…</translation>
    </message>
    <message>
      <source>Change…</source>
      <translation>更改…</translation>
    </message>
    <message>
      <source>Channels</source>
      <translation>频道</translation>
    </message>
    <message>
      <source>Chat model</source>
      <translation>对话模型</translation>
    </message>
    <message>
      <source>Check now</source>
      <translation>立即检查</translation>
    </message>
    <message>
      <source>Check the form</source>
      <translation>核对表单</translation>
    </message>
    <message>
      <source>Checking…</source>
      <translation>正在检查…</translation>
    </message>
    <message>
      <source>Children at once</source>
      <translation>同时运行的子级数</translation>
    </message>
    <message>
      <source>Choose a backup</source>
      <translation>选择备份</translation>
    </message>
    <message>
      <source>Choose a model to think with. With a local one, nothing leaves this computer.</source>
      <translation>选一个模型陪你思考。使用本地模型时，任何内容都不会离开这台电脑。</translation>
    </message>
    <message>
      <source>Choose a model, or type its name.</source>
      <translation>请选择模型，或输入模型名称。</translation>
    </message>
    <message>
      <source>Choose a skill's folder</source>
      <translation>选择技能的文件夹</translation>
    </message>
    <message>
      <source>Choose a subject, or type a new one.</source>
      <translation>选择一个主题，或输入新主题。</translation>
    </message>
    <message>
      <source>Choose finish, stop or kill.</source>
      <translation>请选择 finish、stop 或 kill。</translation>
    </message>
    <message>
      <source>Choose from 1 to {limit} models.</source>
      <translation>请选择 1 到 {limit} 个模型。</translation>
    </message>
    <message>
      <source>Choose…</source>
      <translation>选择…</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Close to this, in {title}: {text}</source>
      <translation>“{title}”中有相近内容：{text}</translation>
    </message>
    <message>
      <source>Coding agents (MCP)</source>
      <translation>编程智能体（MCP）</translation>
    </message>
    <message>
      <source>Command palette</source>
      <translation>命令面板</translation>
    </message>
    <message>
      <source>Commands that it may run</source>
      <translation>允许运行的命令</translation>
    </message>
    <message>
      <source>Commit</source>
      <translation>提交</translation>
    </message>
    <message>
      <source>Compare</source>
      <translation>对比</translation>
    </message>
    <message>
      <source>Compare with…</source>
      <translation>对比…</translation>
    </message>
    <message>
      <source>Completed</source>
      <translation>已完成</translation>
    </message>
    <message>
      <source>Completion check</source>
      <translation>完成检查</translation>
    </message>
    <message>
      <source>Concluded</source>
      <translation>结论</translation>
    </message>
    <message>
      <source>Conflict</source>
      <translation>冲突</translation>
    </message>
    <message>
      <source>Connect a provider…</source>
      <translation>连接服务商…</translation>
    </message>
    <message>
      <source>Connected. Models found: {count}.</source>
      <translation>已连接，找到 {count} 个模型。</translation>
    </message>
    <message>
      <source>Connecting…</source>
      <translation>正在连接…</translation>
    </message>
    <message>
      <source>Connectors</source>
      <translation>连接器</translation>
    </message>
    <message>
      <source>Connectors…</source>
      <translation>连接器…</translation>
    </message>
    <message>
      <source>Context length (tokens)</source>
      <translation>上下文长度（词元）</translation>
    </message>
    <message>
      <source>Context used</source>
      <translation>已用上下文</translation>
    </message>
    <message>
      <source>Continue</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>Contradicts</source>
      <translation>矛盾</translation>
    </message>
    <message>
      <source>Conversation</source>
      <translation>对话</translation>
    </message>
    <message>
      <source>Conversations</source>
      <translation>对话</translation>
    </message>
    <message>
      <source>Conversations will be listed here.</source>
      <translation>对话会列在这里。</translation>
    </message>
    <message>
      <source>Converting…</source>
      <translation>正在转换…</translation>
    </message>
    <message>
      <source>Copied</source>
      <translation>已复制</translation>
    </message>
    <message>
      <source>Copied as Markdown.</source>
      <translation>已复制为 Markdown。</translation>
    </message>
    <message>
      <source>Copy</source>
      <translation>复制</translation>
    </message>
    <message>
      <source>Copy as Markdown</source>
      <translation>复制为 Markdown</translation>
    </message>
    <message>
      <source>Copy the code</source>
      <translation>复制代码</translation>
    </message>
    <message>
      <source>Copy the link</source>
      <translation>复制链接</translation>
    </message>
    <message>
      <source>Copy the main key</source>
      <translation>复制主密钥</translation>
    </message>
    <message>
      <source>Copy the snippet</source>
      <translation>复制配置</translation>
    </message>
    <message>
      <source>Cost</source>
      <translation>费用</translation>
    </message>
    <message>
      <source>Could not be read: {count}.</source>
      <translation>无法读取：{count}。</translation>
    </message>
    <message>
      <source>Counting…</source>
      <translation>正在统计…</translation>
    </message>
    <message>
      <source>Create a child session</source>
      <translation>创建子会话</translation>
    </message>
    <message>
      <source>Custom instructions</source>
      <translation>自定义指令</translation>
    </message>
    <message>
      <source>Custom instructions that could become memories: {count}</source>
      <translation>可存为记忆的自定义指令：{count}</translation>
    </message>
    <message>
      <source>Cut off by a crash</source>
      <translation>因崩溃而中断</translation>
    </message>
    <message>
      <source>Dark</source>
      <translation>深色</translation>
    </message>
    <message>
      <source>Dashboard</source>
      <translation>面板</translation>
    </message>
    <message>
      <source>Data folder</source>
      <translation>数据文件夹</translation>
    </message>
    <message>
      <source>Decision</source>
      <translation>决定</translation>
    </message>
    <message>
      <source>Decline</source>
      <translation>拒绝</translation>
    </message>
    <message>
      <source>Default</source>
      <translation>默认</translation>
    </message>
    <message>
      <source>Delete</source>
      <translation>删除</translation>
    </message>
    <message>
      <source>Delete those too</source>
      <translation>一并删除</translation>
    </message>
    <message>
      <source>Delete {title} from this computer?</source>
      <translation>要从这台电脑删除 {title} 吗？</translation>
    </message>
    <message>
      <source>Deleted</source>
      <translation>删除</translation>
    </message>
    <message>
      <source>Delete…</source>
      <translation>删除…</translation>
    </message>
    <message>
      <source>Descendants at once</source>
      <translation>同时运行的后代数</translation>
    </message>
    <message>
      <source>Details…</source>
      <translation>详情…</translation>
    </message>
    <message>
      <source>Diff</source>
      <translation>差异</translation>
    </message>
    <message>
      <source>Digest</source>
      <translation>概要</translation>
    </message>
    <message>
      <source>Digest written</source>
      <translation>已写概要</translation>
    </message>
    <message>
      <source>Digests and summaries</source>
      <translation>概要与摘要</translation>
    </message>
    <message>
      <source>Digests: {count} to go</source>
      <translation>概要：还剩 {count} 个</translation>
    </message>
    <message>
      <source>Discard</source>
      <translation>丢弃</translation>
    </message>
    <message>
      <source>Discard mine</source>
      <translation>放弃我的修改</translation>
    </message>
    <message>
      <source>Discard them</source>
      <translation>放弃更改</translation>
    </message>
    <message>
      <source>Discarded</source>
      <translation>已丢弃</translation>
    </message>
    <message>
      <source>Discarded {branch}.</source>
      <translation>已丢弃 {branch}。</translation>
    </message>
    <message>
      <source>Discard…</source>
      <translation>丢弃…</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>关闭提示</translation>
    </message>
    <message>
      <source>Dismiss a line</source>
      <translation>移除连线</translation>
    </message>
    <message>
      <source>Dismiss all</source>
      <translation>全部忽略</translation>
    </message>
    <message>
      <source>Dismiss suggestion</source>
      <translation>忽略建议</translation>
    </message>
    <message>
      <source>Dismiss the split</source>
      <translation>忽略拆分</translation>
    </message>
    <message>
      <source>Dismiss this line</source>
      <translation>移除这条连线</translation>
    </message>
    <message>
      <source>Dismissed</source>
      <translation>已忽略的</translation>
    </message>
    <message>
      <source>Document</source>
      <translation>文档</translation>
    </message>
    <message>
      <source>Documents</source>
      <translation>文档</translation>
    </message>
    <message>
      <source>Documents and other records</source>
      <translation>文档和其他记录</translation>
    </message>
    <message>
      <source>Documents: {count}</source>
      <translation>文档：{count}</translation>
    </message>
    <message>
      <source>Don't recall this</source>
      <translation>不再回忆这条</translation>
    </message>
    <message>
      <source>Don't remember</source>
      <translation>不记住</translation>
    </message>
    <message>
      <source>Done</source>
      <translation>完成</translation>
    </message>
    <message>
      <source>Download</source>
      <translation>下载</translation>
    </message>
    <message>
      <source>Download ({size})</source>
      <translation>下载（{size}）</translation>
    </message>
    <message>
      <source>Download mirror</source>
      <translation>下载镜像</translation>
    </message>
    <message>
      <source>Downloading…</source>
      <translation>正在下载…</translation>
    </message>
    <message>
      <source>Downloads blocked? Set a mirror…</source>
      <translation>无法下载？设置镜像…</translation>
    </message>
    <message>
      <source>Drag from a star to fork it. Shift+drag moves or selects.</source>
      <translation>从星拖出即可分叉。按住 Shift 拖动可移动或框选。</translation>
    </message>
    <message>
      <source>Drop an export, documents or a folder on the window.</source>
      <translation>把导出文件、文档或文件夹拖放到窗口上。</translation>
    </message>
    <message>
      <source>Each answers in a branch of its own.</source>
      <translation>每个模型在各自的分支里回答。</translation>
    </message>
    <message>
      <source>Earlier match</source>
      <translation>上一处</translation>
    </message>
    <message>
      <source>Edit</source>
      <translation>编辑</translation>
    </message>
    <message>
      <source>Edit the message</source>
      <translation>编辑消息</translation>
    </message>
    <message>
      <source>Edit the policy…</source>
      <translation>编辑策略…</translation>
    </message>
    <message>
      <source>Email address</source>
      <translation>邮箱地址</translation>
    </message>
    <message>
      <source>Embedder</source>
      <translation>嵌入模型</translation>
    </message>
    <message>
      <source>Empty the trash?</source>
      <translation>清空回收站？</translation>
    </message>
    <message>
      <source>Empty the trash…</source>
      <translation>清空回收站…</translation>
    </message>
    <message>
      <source>End after this iteration.</source>
      <translation>做完这一轮后结束。</translation>
    </message>
    <message>
      <source>End after this step.</source>
      <translation>做完这一步后结束。</translation>
    </message>
    <message>
      <source>End at once.</source>
      <translation>立即结束。</translation>
    </message>
    <message>
      <source>Enforce the rules</source>
      <translation>执行规则</translation>
    </message>
    <message>
      <source>English and Chinese, for small computers.</source>
      <translation>支持中英文，适合低配置电脑。</translation>
    </message>
    <message>
      <source>English and Chinese, with a good balance of speed and skill.</source>
      <translation>支持中英文，速度与能力均衡。</translation>
    </message>
    <message>
      <source>English and Chinese. Large, yet quick on a processor alone.</source>
      <translation>支持中英文。体积大，但只用处理器也很快。</translation>
    </message>
    <message>
      <source>English and Chinese. More capable, and slower without a graphics card.</source>
      <translation>支持中英文。能力更强，没有显卡时较慢。</translation>
    </message>
    <message>
      <source>English and Chinese. Needs a large graphics card to be quick.</source>
      <translation>支持中英文。需要大显存显卡才够快。</translation>
    </message>
    <message>
      <source>English and Chinese. New, and less proven than the others.</source>
      <translation>支持中英文。较新，不如其他模型成熟。</translation>
    </message>
    <message>
      <source>Erase</source>
      <translation>抹除</translation>
    </message>
    <message>
      <source>Erase for good</source>
      <translation>永久抹除</translation>
    </message>
    <message>
      <source>Erase its forks too ({count})</source>
      <translation>同时抹除它的分叉（{count}）</translation>
    </message>
    <message>
      <source>Erase these sessions?</source>
      <translation>抹除这些会话？</translation>
    </message>
    <message>
      <source>Erase this message?</source>
      <translation>抹除这条消息？</translation>
    </message>
    <message>
      <source>Erase this message…</source>
      <translation>抹除这条消息…</translation>
    </message>
    <message>
      <source>Erase this record?</source>
      <translation>抹除这条记录？</translation>
    </message>
    <message>
      <source>Erase this session?</source>
      <translation>抹除这个会话？</translation>
    </message>
    <message>
      <source>Erase this subject?</source>
      <translation>抹除这个主题？</translation>
    </message>
    <message>
      <source>Erased</source>
      <translation>已抹除</translation>
    </message>
    <message>
      <source>Erase…</source>
      <translation>抹除…</translation>
    </message>
    <message>
      <source>Erasing…</source>
      <translation>正在抹除…</translation>
    </message>
    <message>
      <source>Escalation</source>
      <translation>升级处理</translation>
    </message>
    <message>
      <source>Event</source>
      <translation>事件</translation>
    </message>
    <message>
      <source>Events</source>
      <translation>事件</translation>
    </message>
    <message>
      <source>Every conversation becomes a star here.</source>
      <translation>每段对话都会在这里成为一颗星。</translation>
    </message>
    <message>
      <source>Every session of {subject} gets these before its own prompt.</source>
      <translation>{subject} 的每个会话都会在自己的提示之前收到这些指示。</translation>
    </message>
    <message>
      <source>Every space</source>
      <translation>所有空间</translation>
    </message>
    <message>
      <source>Every space goes back to how it is in {name}.</source>
      <translation>所有空间都将回到 {name} 中的状态。</translation>
    </message>
    <message>
      <source>Every space goes back to how it was on {moment}.</source>
      <translation>所有空间都将回到 {moment} 时的状态。</translation>
    </message>
    <message>
      <source>Everything</source>
      <translation>全部</translation>
    </message>
    <message>
      <source>Everything in it moves to {folder}, and no copy stays behind. The window closes meanwhile, and opens again.</source>
      <translation>其中的全部内容将移到 {folder}，原处不留副本。窗口会暂时关闭，随后重新打开。</translation>
    </message>
    <message>
      <source>Everything in the subject</source>
      <translation>主题内的全部内容</translation>
    </message>
    <message>
      <source>Execute</source>
      <translation>执行</translation>
    </message>
    <message>
      <source>Export as a picture…</source>
      <translation>导出为图片…</translation>
    </message>
    <message>
      <source>Export everything</source>
      <translation>导出全部</translation>
    </message>
    <message>
      <source>Export everything…</source>
      <translation>导出全部…</translation>
    </message>
    <message>
      <source>Export first…</source>
      <translation>先导出…</translation>
    </message>
    <message>
      <source>Export this tree</source>
      <translation>导出这棵树</translation>
    </message>
    <message>
      <source>Export this tree…</source>
      <translation>导出这棵树…</translation>
    </message>
    <message>
      <source>Export {subject}</source>
      <translation>导出 {subject}</translation>
    </message>
    <message>
      <source>Exported to {name} ({size}). Conversations: {conversations}, messages: {messages}. The file is not encrypted.</source>
      <translation>已导出到 {name}（{size}）。对话：{conversations}，消息：{messages}。该文件未加密。</translation>
    </message>
    <message>
      <source>Exporting…</source>
      <translation>正在导出…</translation>
    </message>
    <message>
      <source>Exports and documents</source>
      <translation>导出文件和文档</translation>
    </message>
    <message>
      <source>Exports, copies of backups, and files that you imported or linked</source>
      <translation>导出的文件、备份的副本，以及你导入或链接的原文件</translation>
    </message>
    <message>
      <source>Export…</source>
      <translation>导出…</translation>
    </message>
    <message>
      <source>Fact</source>
      <translation>事实</translation>
    </message>
    <message>
      <source>Failed</source>
      <translation>失败</translation>
    </message>
    <message>
      <source>Failed: {count}</source>
      <translation>失败：{count}</translation>
    </message>
    <message>
      <source>Failures in a row</source>
      <translation>连续失败次数</translation>
    </message>
    <message>
      <source>File</source>
      <translation>文件</translation>
    </message>
    <message>
      <source>File or link</source>
      <translation>文件或链接</translation>
    </message>
    <message>
      <source>Files that are not listed: {count}.</source>
      <translation>另有 {count} 个文件未列出。</translation>
    </message>
    <message>
      <source>Files with problems: {count}</source>
      <translation>有问题的文件：{count}</translation>
    </message>
    <message>
      <source>Files: {count}</source>
      <translation>{count} 个文件</translation>
    </message>
    <message>
      <source>Fill in the form</source>
      <translation>填写表单</translation>
    </message>
    <message>
      <source>Filter</source>
      <translation>筛选</translation>
    </message>
    <message>
      <source>Filter by title or subject</source>
      <translation>按标题或主题筛选</translation>
    </message>
    <message>
      <source>Find a thread</source>
      <translation>查找工单</translation>
    </message>
    <message>
      <source>Find in the conversation</source>
      <translation>在对话中查找</translation>
    </message>
    <message>
      <source>Find it…</source>
      <translation>查找…</translation>
    </message>
    <message>
      <source>Find my models…</source>
      <translation>查找我的模型…</translation>
    </message>
    <message>
      <source>Finish</source>
      <translation>收尾</translation>
    </message>
    <message>
      <source>Finishing…</source>
      <translation>正在收尾…</translation>
    </message>
    <message>
      <source>First response: {time} on average</source>
      <translation>首次响应：平均 {time}</translation>
    </message>
    <message>
      <source>Fit to view</source>
      <translation>显示全部</translation>
    </message>
    <message>
      <source>Folders and connectors</source>
      <translation>文件夹与连接器</translation>
    </message>
    <message>
      <source>Forget</source>
      <translation>移出列表</translation>
    </message>
    <message>
      <source>Forget it…</source>
      <translation>不再等待…</translation>
    </message>
    <message>
      <source>Fork</source>
      <translation>分叉</translation>
    </message>
    <message>
      <source>Fork from a summary</source>
      <translation>从摘要分叉</translation>
    </message>
    <message>
      <source>Fork from here</source>
      <translation>从这里分叉</translation>
    </message>
    <message>
      <source>Fork from here: click, or drag onto the map</source>
      <translation>从这里分叉：点击，或拖到星图上</translation>
    </message>
    <message>
      <source>Fork on this passage</source>
      <translation>就这段话分叉</translation>
    </message>
    <message>
      <source>Fork with options…</source>
      <translation>自定义分叉…</translation>
    </message>
    <message>
      <source>Fork without history</source>
      <translation>分叉（不带历史）</translation>
    </message>
    <message>
      <source>Forked from {title}.</source>
      <translation>分叉自 {title}。</translation>
    </message>
    <message>
      <source>Forks that stay keep their own messages, but lose those they inherited.</source>
      <translation>留下的分叉会保留自己的消息，但会失去继承来的消息。</translation>
    </message>
    <message>
      <source>Forward</source>
      <translation>前进</translation>
    </message>
    <message>
      <source>Found: {count}. N goes to the next; Escape clears.</source>
      <translation>找到：{count}。按 N 转到下一颗，按 Esc 清除。</translation>
    </message>
    <message>
      <source>Free</source>
      <translation>免费</translation>
    </message>
    <message>
      <source>Free on the disk</source>
      <translation>磁盘可用</translation>
    </message>
    <message>
      <source>From a file…</source>
      <translation>从文件恢复…</translation>
    </message>
    <message>
      <source>From other programs</source>
      <translation>来自其他程序</translation>
    </message>
    <message>
      <source>Full</source>
      <translation>完整</translation>
    </message>
    <message>
      <source>GGUF models (*.gguf)</source>
      <translation>GGUF 模型 (*.gguf)</translation>
    </message>
    <message>
      <source>General</source>
      <translation>通用</translation>
    </message>
    <message>
      <source>Get a model…</source>
      <translation>获取模型…</translation>
    </message>
    <message>
      <source>Get an answer</source>
      <translation>获取回答</translation>
    </message>
    <message>
      <source>Get the starter ({size})</source>
      <translation>获取入门模型（{size}）</translation>
    </message>
    <message>
      <source>Git cannot name a branch {branch}. Choose another name.</source>
      <translation>Git 不接受 {branch} 作为分支名。请换一个名字。</translation>
    </message>
    <message>
      <source>Git cannot name a worktree {name}.</source>
      <translation>Git 不接受 {name} 作为工作树的名字。</translation>
    </message>
    <message>
      <source>Git could not be run in {folder}: {reason}</source>
      <translation>无法在 {folder} 中运行 Git：{reason}</translation>
    </message>
    <message>
      <source>Git did not finish within {seconds} seconds, and was stopped.</source>
      <translation>Git 未能在 {seconds} 秒内完成，已被停止。</translation>
    </message>
    <message>
      <source>Git is not signed in to {remote}. Push once with your usual git program, so that it remembers you, and try again.</source>
      <translation>Git 尚未登录 {remote}。请先用你常用的 git 程序推送一次，让它记住你的身份，然后再试。</translation>
    </message>
    <message>
      <source>Git reported: {reason}</source>
      <translation>Git 报告：{reason}</translation>
    </message>
    <message>
      <source>GitHub has no public repository {name}; check the name, or give the connector a token.</source>
      <translation>GitHub 上没有公开仓库 {name}，请检查名称，或为连接器填写令牌。</translation>
    </message>
    <message>
      <source>GitHub shows no repository {name} to this token; check the name, and that the token covers it.</source>
      <translation>该令牌在 GitHub 上看不到仓库 {name}，请检查名称，以及令牌是否包含该仓库。</translation>
    </message>
    <message>
      <source>Give it a star</source>
      <translation>单独成星</translation>
    </message>
    <message>
      <source>Gmail allows no more downloads or connections for now; sync again later, or tomorrow, to go on from here.</source>
      <translation>Gmail 暂时不再允许下载或连接，请稍后或明天再同步，即可从这里继续。</translation>
    </message>
    <message>
      <source>Gmail could not be reached; check the connection, which for mail uses no proxy, and sync again.</source>
      <translation>无法连接 Gmail，请检查网络（邮件连接不经过代理）后重新同步。</translation>
    </message>
    <message>
      <source>Gmail could not hand over a message; read everything again later.</source>
      <translation>Gmail 未能交付一封邮件，请稍后全部重新读取。</translation>
    </message>
    <message>
      <source>Gmail did not accept that address and password; use an app password, not your Google password, and check that your organisation allows IMAP.</source>
      <translation>Gmail 不接受该地址和密码，请使用应用专用密码而非 Google 密码，并确认你的组织允许 IMAP。</translation>
    </message>
    <message>
      <source>Gmail hides All Mail from IMAP; in its settings, under Labels, turn on Show in IMAP for All Mail.</source>
      <translation>Gmail 未向 IMAP 显示“所有邮件”，请在其设置的“标签”中为“所有邮件”勾选“在 IMAP 中显示”。</translation>
    </message>
    <message>
      <source>Gmail refused a request; check the search, and sync again.</source>
      <translation>Gmail 拒绝了请求，请检查搜索条件后重新同步。</translation>
    </message>
    <message>
      <source>Go ahead</source>
      <translation>同意并开始</translation>
    </message>
    <message>
      <source>Go on from the work it has done.</source>
      <translation>在已有成果上接着做。</translation>
    </message>
    <message>
      <source>Go on where it left off.</source>
      <translation>从中断处继续。</translation>
    </message>
    <message>
      <source>Go to the conversation</source>
      <translation>转到对话</translation>
    </message>
    <message>
      <source>Go to the map</source>
      <translation>转到星图</translation>
    </message>
    <message>
      <source>Go to the next star found</source>
      <translation>转到下一颗找到的星</translation>
    </message>
    <message>
      <source>Go to the sidebar</source>
      <translation>转到侧栏</translation>
    </message>
    <message>
      <source>Goal</source>
      <translation>目标</translation>
    </message>
    <message>
      <source>Goes with your next message: {text}</source>
      <translation>随下一条消息发送：{text}</translation>
    </message>
    <message>
      <source>HTTP API</source>
      <translation>HTTP API</translation>
    </message>
    <message>
      <source>Hand off</source>
      <translation>交接</translation>
    </message>
    <message>
      <source>Hand off…</source>
      <translation>交接…</translation>
    </message>
    <message>
      <source>Hand to an agent</source>
      <translation>交给智能体</translation>
    </message>
    <message>
      <source>Hand to an agent…</source>
      <translation>交给智能体…</translation>
    </message>
    <message>
      <source>Handed to an agent</source>
      <translation>已交给智能体</translation>
    </message>
    <message>
      <source>Health</source>
      <translation>健康度</translation>
    </message>
    <message>
      <source>Healthy</source>
      <translation>健康</translation>
    </message>
    <message>
      <source>Here already, or erased: {count}</source>
      <translation>已存在或已抹除：{count}</translation>
    </message>
    <message>
      <source>History</source>
      <translation>历史</translation>
    </message>
    <message>
      <source>ID number</source>
      <translation>身份证件号码</translation>
    </message>
    <message>
      <source>Identifier</source>
      <translation>标识符</translation>
    </message>
    <message>
      <source>If it is enforced</source>
      <translation>执行后的效果</translation>
    </message>
    <message>
      <source>If the model knows how</source>
      <translation>模型支持时启用</translation>
    </message>
    <message>
      <source>If ticked, nothing here goes to a remote model or to another program.</source>
      <translation>勾选后，这里的任何内容都不会发给远程模型或其他程序。</translation>
    </message>
    <message>
      <source>Import</source>
      <translation>导入</translation>
    </message>
    <message>
      <source>Import a folder…</source>
      <translation>导入文件夹…</translation>
    </message>
    <message>
      <source>Import the rest</source>
      <translation>导入其余部分</translation>
    </message>
    <message>
      <source>Import your history…</source>
      <translation>导入历史记录…</translation>
    </message>
    <message>
      <source>Imported</source>
      <translation>已导入</translation>
    </message>
    <message>
      <source>Importing…</source>
      <translation>正在导入…</translation>
    </message>
    <message>
      <source>Import…</source>
      <translation>导入…</translation>
    </message>
    <message>
      <source>In breach</source>
      <translation>已超时</translation>
    </message>
    <message>
      <source>In its place</source>
      <translation>替换它</translation>
    </message>
    <message>
      <source>In progress</source>
      <translation>处理中</translation>
    </message>
    <message>
      <source>In the way</source>
      <translation>有未提交改动</translation>
    </message>
    <message>
      <source>Inbox</source>
      <translation>收件箱</translation>
    </message>
    <message>
      <source>Include what is private</source>
      <translation>包含私密内容</translation>
    </message>
    <message>
      <source>Indexing has reached this month's cap for providers.</source>
      <translation>索引已达到本月的服务商用量上限。</translation>
    </message>
    <message>
      <source>Indexing is paused.</source>
      <translation>索引已暂停。</translation>
    </message>
    <message>
      <source>Indexing waits for mains power.</source>
      <translation>接通电源后继续索引。</translation>
    </message>
    <message>
      <source>Indexing would send about {count} tokens to a provider.</source>
      <translation>索引将向服务商发送约 {count} 个词元。</translation>
    </message>
    <message>
      <source>Indexing: {count} to go</source>
      <translation>正在索引：还剩 {count} 条</translation>
    </message>
    <message>
      <source>Indexing…</source>
      <translation>正在索引…</translation>
    </message>
    <message>
      <source>Insight</source>
      <translation>心得</translation>
    </message>
    <message>
      <source>Insight arrived</source>
      <translation>收到心得</translation>
    </message>
    <message>
      <source>Insight proposed</source>
      <translation>提议心得</translation>
    </message>
    <message>
      <source>Insight sent</source>
      <translation>已发送心得</translation>
    </message>
    <message>
      <source>Insight waiting</source>
      <translation>有待处理的心得</translation>
    </message>
    <message>
      <source>Insights</source>
      <translation>心得</translation>
    </message>
    <message>
      <source>Insights waiting: {count}</source>
      <translation>待处理的心得：{count}</translation>
    </message>
    <message>
      <source>Inspector</source>
      <translation>检查器</translation>
    </message>
    <message>
      <source>Install</source>
      <translation>安装</translation>
    </message>
    <message>
      <source>Installed</source>
      <translation>已安装</translation>
    </message>
    <message>
      <source>Instructions that the model gets on every turn</source>
      <translation>每一轮都会发给模型的指令</translation>
    </message>
    <message>
      <source>Into the subject</source>
      <translation>存入主题</translation>
    </message>
    <message>
      <source>Into {subject}</source>
      <translation>存入 {subject}</translation>
    </message>
    <message>
      <source>It can be merged once it has ended.</source>
      <translation>结束后才能合并。</translation>
    </message>
    <message>
      <source>It can no longer be opened, but is not yet wiped from the disk.</source>
      <translation>这些内容已无法打开，但尚未从磁盘上清除。</translation>
    </message>
    <message>
      <source>It cannot be merged, because a merge or a rebase is under way in {folder}. Finish it first.</source>
      <translation>无法合并，因为 {folder} 中正在进行合并或变基。请先完成它。</translation>
    </message>
    <message>
      <source>It cannot be merged, because these changes are outside the agent's scope: {paths}</source>
      <translation>无法合并，因为这些改动超出了智能体的范围：{paths}</translation>
    </message>
    <message>
      <source>It cannot be merged, because these files conflict with {branch}: {paths}. Run the agent again to have it settle them.</source>
      <translation>无法合并，因为这些文件与 {branch} 冲突：{paths}。请再次运行智能体，让它解决冲突。</translation>
    </message>
    <message>
      <source>It cannot be merged, because these new files differ from others only by letter case, which macOS and Windows ignore: {paths}</source>
      <translation>无法合并，因为这些新文件与其他文件只有大小写之别，而 macOS 和 Windows 不区分大小写：{paths}</translation>
    </message>
    <message>
      <source>It changed paths outside its scope: {paths}.</source>
      <translation>它改动了范围之外的路径：{paths}。</translation>
    </message>
    <message>
      <source>It conflicts with {target} in {paths}. Run the agent again to settle that.</source>
      <translation>它与 {target} 在 {paths} 中有冲突。再次运行智能体即可让它解决。</translation>
    </message>
    <message>
      <source>It edits only inside its worktree. The commands that you allow run in a sandbox, where they can read your files and use the network, but cannot write outside the worktree, the temporary folders and Grok's own folder.</source>
      <translation>它只在自己的工作树内编辑。你允许的命令在沙箱中运行：可以读取你的文件并联网，但只能写入工作树、临时文件夹和 Grok 自己的文件夹。</translation>
    </message>
    <message>
      <source>It edits only inside its worktree. The commands that you allow run in a sandbox, where they can read your files, but cannot use the network or write outside the worktree and a temporary folder.</source>
      <translation>它只在自己的工作树内编辑。你允许的命令在沙箱中运行：可以读取你的文件，但不能联网，且只能写入工作树和一个临时文件夹。</translation>
    </message>
    <message>
      <source>It has changed nothing.</source>
      <translation>它没有做任何改动。</translation>
    </message>
    <message>
      <source>It has no completion check.</source>
      <translation>它没有完成检查。</translation>
    </message>
    <message>
      <source>It has no labels.</source>
      <translation>还没有标签。</translation>
    </message>
    <message>
      <source>It has no messages.</source>
      <translation>其中没有消息。</translation>
    </message>
    <message>
      <source>It has not finished. Importing again adds the rest.</source>
      <translation>尚未完成。再次导入会补上其余部分。</translation>
    </message>
    <message>
      <source>It has used all its iterations.</source>
      <translation>轮数已用完。</translation>
    </message>
    <message>
      <source>It has used all its money, apart from any reserve.</source>
      <translation>除预留部分外，预算已用完。</translation>
    </message>
    <message>
      <source>It has used all its time.</source>
      <translation>时间已用完。</translation>
    </message>
    <message>
      <source>It holds nothing.</source>
      <translation>其中没有内容。</translation>
    </message>
    <message>
      <source>It holds this, of which only what is missing will be added:</source>
      <translation>它包含以下内容，只会添加缺少的部分：</translation>
    </message>
    <message>
      <source>It is not about this caller.</source>
      <translation>不适用于这个调用方。</translation>
    </message>
    <message>
      <source>It is noted in {path}, without any of your words.</source>
      <translation>已记录在 {path}，其中不含你的任何文字。</translation>
    </message>
    <message>
      <source>It is on the clipboard. Keep it now: it cannot be shown again.</source>
      <translation>已复制到剪贴板。请立即保存：之后无法再次显示。</translation>
    </message>
    <message>
      <source>It is partly undone. Undoing again takes out the rest.</source>
      <translation>已部分撤销。再次撤销会移除其余部分。</translation>
    </message>
    <message>
      <source>It is written when the session goes quiet.</source>
      <translation>会话安静下来后会自动写出。</translation>
    </message>
    <message>
      <source>It looked no further, and a sync reads all the rest.</source>
      <translation>预览到此为止，同步会读取其余全部内容。</translation>
    </message>
    <message>
      <source>It may run any command, not only those that you allow. Its sandbox for Windows is switched on, but has not been tested with Stargrove, so do not rely on it.</source>
      <translation>它可以运行任何命令，不限于你允许的那些。它的 Windows 沙箱已开启，但未与 Stargrove 一起测试过，请勿依赖。</translation>
    </message>
    <message>
      <source>It may run any command, not only those that you allow. They run in a sandbox, where they can read your files, but cannot use the network or write outside the worktree and a temporary folder.</source>
      <translation>它可以运行任何命令，不限于你允许的那些。命令在沙箱中运行：可以读取你的文件，但不能联网，且只能写入工作树和一个临时文件夹。</translation>
    </message>
    <message>
      <source>It merges into {target} without conflicts.</source>
      <translation>可以合并到 {target}，没有冲突。</translation>
    </message>
    <message>
      <source>It then counts as local: no key is masked, and no subject is kept from it.</source>
      <translation>勾选后视同本地：密钥不再遮盖，仅限本地的主题也会发给它。</translation>
    </message>
    <message>
      <source>It was asked to finish before the goal was met.</source>
      <translation>目标尚未达成，已按要求收尾。</translation>
    </message>
    <message>
      <source>It was asked to finish. There is no check.</source>
      <translation>已按要求收尾。没有设置检查。</translation>
    </message>
    <message>
      <source>It was asked to stop.</source>
      <translation>已按要求停止。</translation>
    </message>
    <message>
      <source>It was killed.</source>
      <translation>已被强行终止。</translation>
    </message>
    <message>
      <source>It was paused, because a backup was restored.</source>
      <translation>因为恢复了备份，它已被暂停。</translation>
    </message>
    <message>
      <source>It was paused, because something that it had read was erased.</source>
      <translation>因为它读过的内容被抹除，它已被暂停。</translation>
    </message>
    <message>
      <source>It was restored as a record, and cannot run again.</source>
      <translation>它是作为记录恢复的，不能再次运行。</translation>
    </message>
    <message>
      <source>It will be given the digest of “{title}”.</source>
      <translation>它会收到“{title}”的概要。</translation>
    </message>
    <message>
      <source>It will not be recalled again. Memory can bring it back.</source>
      <translation>以后不会再回忆这条。可以在“记忆”中恢复。</translation>
    </message>
    <message>
      <source>It works on a branch of its own; your files stay as they are.</source>
      <translation>它在自己的分支上工作，你的文件保持原样。</translation>
    </message>
    <message>
      <source>Iteration</source>
      <translation>轮次</translation>
    </message>
    <message>
      <source>Iteration {done} of {most} · {time} of {limit}</source>
      <translation>第 {done}/{most} 轮 · 用时 {time}，上限 {limit}</translation>
    </message>
    <message>
      <source>Iteration {number}</source>
      <translation>第 {number} 轮</translation>
    </message>
    <message>
      <source>Iterations</source>
      <translation>轮数</translation>
    </message>
    <message>
      <source>Its goal has been erased; start a new agent.</source>
      <translation>它的目标已被抹除；请启动新的智能体。</translation>
    </message>
    <message>
      <source>Its name, such as openai/text-embedding-3-small</source>
      <translation>模型名称，例如 openai/text-embedding-3-small</translation>
    </message>
    <message>
      <source>Its prompt goes</source>
      <translation>提示的位置</translation>
    </message>
    <message>
      <source>Its time and its iterations start from zero.</source>
      <translation>时间和轮数将从零算起。</translation>
    </message>
    <message>
      <source>Kept from the model as local only: {count}</source>
      <translation>因仅限本地而未发给模型：{count} 段</translation>
    </message>
    <message>
      <source>Kept from the model by the rule {rule}: {count}</source>
      <translation>被规则 {rule} 拦下：{count} 段</translation>
    </message>
    <message>
      <source>Key</source>
      <translation>密钥</translation>
    </message>
    <message>
      <source>Key or token</source>
      <translation>密钥或令牌</translation>
    </message>
    <message>
      <source>Keys</source>
      <translation>密钥</translation>
    </message>
    <message>
      <source>Keys and passwords</source>
      <translation>密钥和密码</translation>
    </message>
    <message>
      <source>Keys and passwords are masked.</source>
      <translation>密钥和密码已遮盖。</translation>
    </message>
    <message>
      <source>Kill</source>
      <translation>终止</translation>
    </message>
    <message>
      <source>Killed</source>
      <translation>已终止</translation>
    </message>
    <message>
      <source>Killing…</source>
      <translation>正在终止…</translation>
    </message>
    <message>
      <source>Kill…</source>
      <translation>终止…</translation>
    </message>
    <message>
      <source>Kind</source>
      <translation>类型</translation>
    </message>
    <message>
      <source>LM Studio, Ollama and the Hugging Face cache hold no other GGUF models.</source>
      <translation>LM Studio、Ollama 和 Hugging Face 缓存中没有其他 GGUF 模型。</translation>
    </message>
    <message>
      <source>Label</source>
      <translation>标签</translation>
    </message>
    <message>
      <source>Labels</source>
      <translation>标签</translation>
    </message>
    <message>
      <source>Labels…</source>
      <translation>标签…</translation>
    </message>
    <message>
      <source>Language</source>
      <translation>语言</translation>
    </message>
    <message>
      <source>Last active</source>
      <translation>最近活动</translation>
    </message>
    <message>
      <source>Last active on {date}</source>
      <translation>最近活动于 {date}</translation>
    </message>
    <message>
      <source>Last synced {time}</source>
      <translation>上次同步于 {time}</translation>
    </message>
    <message>
      <source>Late resolution</source>
      <translation>解决超时</translation>
    </message>
    <message>
      <source>Late response</source>
      <translation>响应超时</translation>
    </message>
    <message>
      <source>Later match</source>
      <translation>下一处</translation>
    </message>
    <message>
      <source>Leave a message for its next run…</source>
      <translation>给它的下一次运行留言…</translation>
    </message>
    <message>
      <source>Leave empty to keep it</source>
      <translation>留空则保持不变</translation>
    </message>
    <message>
      <source>Leave empty to keep the key</source>
      <translation>留空则保留原密钥</translation>
    </message>
    <message>
      <source>Leave it out</source>
      <translation>不让模型看到</translation>
    </message>
    <message>
      <source>Left</source>
      <translation>左侧</translation>
    </message>
    <message>
      <source>Left branch</source>
      <translation>左侧分支</translation>
    </message>
    <message>
      <source>Left out because you erased them: {count}.</source>
      <translation>因你已抹除而跳过：{count}。</translation>
    </message>
    <message>
      <source>Left out: the model does not see this</source>
      <translation>已排除：模型看不到这条</translation>
    </message>
    <message>
      <source>Left unresolved</source>
      <translation>未能解决</translation>
    </message>
    <message>
      <source>Legend</source>
      <translation>图例</translation>
    </message>
    <message>
      <source>Length</source>
      <translation>长度</translation>
    </message>
    <message>
      <source>Let the next step begin.</source>
      <translation>让下一个步骤开始。</translation>
    </message>
    <message>
      <source>Let them go on</source>
      <translation>让它们继续</translation>
    </message>
    <message>
      <source>Levels below it</source>
      <translation>向下的层数</translation>
    </message>
    <message>
      <source>Light</source>
      <translation>浅色</translation>
    </message>
    <message>
      <source>Line {line}: {problem}</source>
      <translation>第 {line} 行：{problem}</translation>
    </message>
    <message>
      <source>Line {number} of {name} has a wrong value for {field}; mend it or remove it.</source>
      <translation>{name} 第 {number} 行的 {field} 取值有误；请修改或删除该行。</translation>
    </message>
    <message>
      <source>Line {number} of {name} has more than {limit} characters; split it into parts.</source>
      <translation>{name} 第 {number} 行超过 {limit} 个字符；请拆分成几部分。</translation>
    </message>
    <message>
      <source>Line {number} of {name} has no text.</source>
      <translation>{name} 第 {number} 行没有文字。</translation>
    </message>
    <message>
      <source>Line {number} of {name} has the time {value}; write it like 2026-04-02T09:30:00Z.</source>
      <translation>{name} 第 {number} 行的时间是 {value}；请写成 2026-04-02T09:30:00Z 的形式。</translation>
    </message>
    <message>
      <source>Line {number} of {name} is not a JSON object; mend it or remove it.</source>
      <translation>{name} 第 {number} 行不是 JSON 对象；请修改或删除该行。</translation>
    </message>
    <message>
      <source>Line {number} of {name} is not an episode; give it a text or a payload.</source>
      <translation>{name} 第 {number} 行不是一条记录；请为它加上 text 或 payload。</translation>
    </message>
    <message>
      <source>Lines</source>
      <translation>行数</translation>
    </message>
    <message>
      <source>Lines kept back as private: {count}.</source>
      <translation>有 {count} 行因私密而未包含。</translation>
    </message>
    <message>
      <source>Link</source>
      <translation>关联</translation>
    </message>
    <message>
      <source>Link a folder…</source>
      <translation>关联文件夹…</translation>
    </message>
    <message>
      <source>Link folder</source>
      <translation>关联文件夹</translation>
    </message>
    <message>
      <source>Link, and keep up to date</source>
      <translation>关联并保持更新</translation>
    </message>
    <message>
      <source>Linked</source>
      <translation>已关联</translation>
    </message>
    <message>
      <source>Linked folders</source>
      <translation>关联文件夹</translation>
    </message>
    <message>
      <source>Linked folders…</source>
      <translation>关联文件夹…</translation>
    </message>
    <message>
      <source>Loading the model…</source>
      <translation>正在加载模型…</translation>
    </message>
    <message>
      <source>Local only</source>
      <translation>仅限本地</translation>
    </message>
    <message>
      <source>Long</source>
      <translation>详细</translation>
    </message>
    <message>
      <source>Look again</source>
      <translation>刷新</translation>
    </message>
    <message>
      <source>Looking for the last good backup…</source>
      <translation>正在查找最近的完好备份…</translation>
    </message>
    <message>
      <source>Looking…</source>
      <translation>正在查找…</translation>
    </message>
    <message>
      <source>Made by you</source>
      <translation>手动</translation>
    </message>
    <message>
      <source>Main space</source>
      <translation>主空间</translation>
    </message>
    <message>
      <source>Make and copy</source>
      <translation>生成并复制</translation>
    </message>
    <message>
      <source>Make default</source>
      <translation>设为默认</translation>
    </message>
    <message>
      <source>Make this alternative a star</source>
      <translation>让这个备选成为一颗星</translation>
    </message>
    <message>
      <source>Many languages. Slow without a graphics card.</source>
      <translation>支持多种语言。没有显卡时较慢。</translation>
    </message>
    <message>
      <source>Mask them</source>
      <translation>遮盖</translation>
    </message>
    <message>
      <source>Medium</source>
      <translation>适中</translation>
    </message>
    <message>
      <source>Memories</source>
      <translation>记忆</translation>
    </message>
    <message>
      <source>Memories are written by</source>
      <translation>记忆的整理方式</translation>
    </message>
    <message>
      <source>Memory</source>
      <translation>记忆</translation>
    </message>
    <message>
      <source>Merge</source>
      <translation>合并</translation>
    </message>
    <message>
      <source>Merge these two</source>
      <translation>合并这两个</translation>
    </message>
    <message>
      <source>Merge with</source>
      <translation>合并对象</translation>
    </message>
    <message>
      <source>Merge with…</source>
      <translation>合并…</translation>
    </message>
    <message>
      <source>Merged</source>
      <translation>已合并</translation>
    </message>
    <message>
      <source>Merged from {title}</source>
      <translation>合并自“{title}”</translation>
    </message>
    <message>
      <source>Merged into</source>
      <translation>合并到</translation>
    </message>
    <message>
      <source>Merged {branch} into {target}.</source>
      <translation>已将 {branch} 合并到 {target}。</translation>
    </message>
    <message>
      <source>Merging takes 2 to {limit} sessions of one subject; choose those.</source>
      <translation>合并需要同一主题下的 2 到 {limit} 个会话，请重新选择。</translation>
    </message>
    <message>
      <source>Merging takes two or more memories of one subject; choose those.</source>
      <translation>合并需要同一主题下的两条或更多记忆；请重新选择。</translation>
    </message>
    <message>
      <source>Merging would overwrite uncommitted changes in {folder}: {paths}. Commit them or move them away first.</source>
      <translation>合并会覆盖 {folder} 中未提交的改动：{paths}。请先提交或移走它们。</translation>
    </message>
    <message>
      <source>Message</source>
      <translation>消息</translation>
    </message>
    <message>
      <source>Message to the agent</source>
      <translation>给智能体的消息</translation>
    </message>
    <message>
      <source>Message {number} of {name} is damaged; export it again.</source>
      <translation>{name} 中的第 {number} 封邮件已损坏；请重新导出。</translation>
    </message>
    <message>
      <source>Message {number} of {name} is empty.</source>
      <translation>{name} 中的第 {number} 封邮件是空的。</translation>
    </message>
    <message>
      <source>Message {number} of {name} was in the spam or the trash.</source>
      <translation>{name} 中的第 {number} 封邮件属于垃圾邮件或已删除邮件。</translation>
    </message>
    <message>
      <source>Messages</source>
      <translation>消息</translation>
    </message>
    <message>
      <source>Messages that a summary stood for: {count}</source>
      <translation>由摘要代替的消息：{count} 条</translation>
    </message>
    <message>
      <source>Messages that did not fit the context: {count}</source>
      <translation>有 {count} 条消息超出上下文，未发给模型</translation>
    </message>
    <message>
      <source>Minimap</source>
      <translation>小地图</translation>
    </message>
    <message>
      <source>Minutes a step</source>
      <translation>每步时间（分钟）</translation>
    </message>
    <message>
      <source>Minutes an iteration</source>
      <translation>每轮时间（分钟）</translation>
    </message>
    <message>
      <source>Mistakes</source>
      <translation>错误</translation>
    </message>
    <message>
      <source>Mode</source>
      <translation>模式</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Models</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Models folder</source>
      <translation>模型文件夹</translation>
    </message>
    <message>
      <source>Models: {count}</source>
      <translation>{count} 个模型</translation>
    </message>
    <message>
      <source>Models…</source>
      <translation>模型…</translation>
    </message>
    <message>
      <source>Modified</source>
      <translation>修改</translation>
    </message>
    <message>
      <source>More</source>
      <translation>更多</translation>
    </message>
    <message>
      <source>More caps</source>
      <translation>更多上限</translation>
    </message>
    <message>
      <source>More for this message</source>
      <translation>这条消息的更多操作</translation>
    </message>
    <message>
      <source>More models…</source>
      <translation>更多模型…</translation>
    </message>
    <message>
      <source>More…</source>
      <translation>更多…</translation>
    </message>
    <message>
      <source>Motion</source>
      <translation>动画</translation>
    </message>
    <message>
      <source>Move</source>
      <translation>移动</translation>
    </message>
    <message>
      <source>Move anyway</source>
      <translation>仍然移动</translation>
    </message>
    <message>
      <source>Move the selection</source>
      <translation>移动所选内容</translation>
    </message>
    <message>
      <source>Move the tree to a subject</source>
      <translation>将这棵树移到主题</translation>
    </message>
    <message>
      <source>Move the trees to a subject</source>
      <translation>将这些树移到主题</translation>
    </message>
    <message>
      <source>Move to trash</source>
      <translation>移到回收站</translation>
    </message>
    <message>
      <source>Moved to another subject</source>
      <translation>已移到其他主题</translation>
    </message>
    <message>
      <source>Moved to the archive.</source>
      <translation>已归档。</translation>
    </message>
    <message>
      <source>Moved to the trash.</source>
      <translation>已移到回收站。</translation>
    </message>
    <message>
      <source>Moved to {subject}.</source>
      <translation>已移到 {subject}。</translation>
    </message>
    <message>
      <source>Moving…</source>
      <translation>正在移动…</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>名称</translation>
    </message>
    <message>
      <source>Name the model to use through OpenRouter, as AUTHOR/MODEL.</source>
      <translation>请以 AUTHOR/MODEL 的形式写明要通过 OpenRouter 使用的模型。</translation>
    </message>
    <message>
      <source>New agent…</source>
      <translation>新建智能体…</translation>
    </message>
    <message>
      <source>New conversation</source>
      <translation>新对话</translation>
    </message>
    <message>
      <source>New conversation here</source>
      <translation>在此新建对话</translation>
    </message>
    <message>
      <source>New fork</source>
      <translation>新分叉</translation>
    </message>
    <message>
      <source>New insight</source>
      <translation>新心得</translation>
    </message>
    <message>
      <source>New label</source>
      <translation>新标签</translation>
    </message>
    <message>
      <source>New profile</source>
      <translation>新建预设</translation>
    </message>
    <message>
      <source>New space</source>
      <translation>新建空间</translation>
    </message>
    <message>
      <source>New space…</source>
      <translation>新建空间…</translation>
    </message>
    <message>
      <source>New subject</source>
      <translation>新主题</translation>
    </message>
    <message>
      <source>New subject…</source>
      <translation>新主题…</translation>
    </message>
    <message>
      <source>New…</source>
      <translation>新建…</translation>
    </message>
    <message>
      <source>Next alternative</source>
      <translation>下一个备选</translation>
    </message>
    <message>
      <source>Next turn</source>
      <translation>下一轮</translation>
    </message>
    <message>
      <source>No agents yet</source>
      <translation>还没有智能体</translation>
    </message>
    <message>
      <source>No damage was found.</source>
      <translation>未发现损坏。</translation>
    </message>
    <message>
      <source>No good backup was found. If your backups are on another disk, connect it and choose one from a file.</source>
      <translation>没有找到完好的备份。如果备份在另一块磁盘上，请连接它并从文件恢复。</translation>
    </message>
    <message>
      <source>No label was named; give at least one.</source>
      <translation>没有指定标签；请至少给出一个。</translation>
    </message>
    <message>
      <source>No line has changed.</source>
      <translation>没有任何一行改动。</translation>
    </message>
    <message>
      <source>No match</source>
      <translation>无匹配</translation>
    </message>
    <message>
      <source>No model has been asked in this session yet.</source>
      <translation>这个会话还没有询问过模型。</translation>
    </message>
    <message>
      <source>No new relations were found.</source>
      <translation>没有发现新的关联。</translation>
    </message>
    <message>
      <source>No offer {id} is waiting; check the id in the list of offers.</source>
      <translation>没有待确认的建议 {id}；请在建议列表中核对 ID。</translation>
    </message>
    <message>
      <source>No page is shared with this Notion connection; add it to a page under ••• &gt; Connections, and sync again.</source>
      <translation>还没有页面共享给这个 Notion 连接，请在页面的 ••• &gt; 连接 中添加它，然后重新同步。</translation>
    </message>
    <message>
      <source>No program on this computer opens {name}.</source>
      <translation>这台电脑上没有能打开 {name} 的程序。</translation>
    </message>
    <message>
      <source>No resolution yet</source>
      <translation>尚无处理结果</translation>
    </message>
    <message>
      <source>No, thanks</source>
      <translation>不用了</translation>
    </message>
    <message>
      <source>None</source>
      <translation>无</translation>
    </message>
    <message>
      <source>Not all of it could be read</source>
      <translation>部分内容无法读取</translation>
    </message>
    <message>
      <source>Not available; its documents are kept</source>
      <translation>暂不可用；其中的文档仍然保留</translation>
    </message>
    <message>
      <source>Not before</source>
      <translation>起始日期</translation>
    </message>
    <message>
      <source>Not before turn</source>
      <translation>最早在第几轮</translation>
    </message>
    <message>
      <source>Not finished yet</source>
      <translation>尚未完成</translation>
    </message>
    <message>
      <source>Not installed</source>
      <translation>未安装</translation>
    </message>
    <message>
      <source>Not known yet</source>
      <translation>尚未得知</translation>
    </message>
    <message>
      <source>Not now</source>
      <translation>暂不处理</translation>
    </message>
    <message>
      <source>Not saved: mend line {line} first.</source>
      <translation>未保存：请先改正第 {line} 行。</translation>
    </message>
    <message>
      <source>Not synced yet</source>
      <translation>尚未同步</translation>
    </message>
    <message>
      <source>Nothing</source>
      <translation>空白</translation>
    </message>
    <message>
      <source>Nothing can be imported.</source>
      <translation>没有可以导入的内容。</translation>
    </message>
    <message>
      <source>Nothing comes before this answer; send a message instead.</source>
      <translation>这条回答之前没有任何消息；请直接发送消息。</translation>
    </message>
    <message>
      <source>Nothing counts against it.</source>
      <translation>没有扣分项。</translation>
    </message>
    <message>
      <source>Nothing crosses between spaces, such as Work and Home. Its name:</source>
      <translation>空间之间互不相通，例如“工作”和“家庭”。名称：</translation>
    </message>
    <message>
      <source>Nothing has been imported yet</source>
      <translation>还没有导入过内容</translation>
    </message>
    <message>
      <source>Nothing has been said here since.</source>
      <translation>此后这里没有新内容。</translation>
    </message>
    <message>
      <source>Nothing has been said in this session yet; send a message first.</source>
      <translation>这个会话还没有内容；请先发送一条消息。</translation>
    </message>
    <message>
      <source>Nothing has been said in {title} yet; talk there first.</source>
      <translation>“{title}”里还没有内容，请先在那里对话。</translation>
    </message>
    <message>
      <source>Nothing has been written yet.</source>
      <translation>还没有输出。</translation>
    </message>
    <message>
      <source>Nothing has changed.</source>
      <translation>没有任何变化。</translation>
    </message>
    <message>
      <source>Nothing is stored yet. It would go into {subject}.</source>
      <translation>尚未保存任何内容。同步后将存入 {subject}。</translation>
    </message>
    <message>
      <source>Nothing was found.</source>
      <translation>没有找到。</translation>
    </message>
    <message>
      <source>Nothing was merged, because the work has changed. Review it again.</source>
      <translation>没有合并，因为工作内容已经变了。请重新审阅。</translation>
    </message>
    <message>
      <source>Nothing was pushed, because {remote} has other work on the branch {branch}.</source>
      <translation>没有推送，因为 {remote} 的 {branch} 分支上有别的改动。</translation>
    </message>
    <message>
      <source>Notion lists only the pages that were edited last; share fewer with each connection to reach the rest.</source>
      <translation>Notion 只列出了最近编辑的页面；请减少每个连接共享的页面，以便读到其余部分。</translation>
    </message>
    <message>
      <source>Notion lists the page {name} but does not let it be read; share it again.</source>
      <translation>Notion 列出了页面 {name}，但不允许读取，请重新共享该页面。</translation>
    </message>
    <message>
      <source>Off</source>
      <translation>关</translation>
    </message>
    <message>
      <source>Off. Nothing is listening.</source>
      <translation>已关闭，没有监听任何端口。</translation>
    </message>
    <message>
      <source>Older backups that were removed: {count}</source>
      <translation>已删除的旧备份：{count}</translation>
    </message>
    <message>
      <source>On</source>
      <translation>开</translation>
    </message>
    <message>
      <source>On their way to a remote model. A model on this computer always sees them.</source>
      <translation>指发往远程模型时。这台电脑上的模型始终能看到它们。</translation>
    </message>
    <message>
      <source>On this computer</source>
      <translation>本机</translation>
    </message>
    <message>
      <source>One moment…</source>
      <translation>请稍候…</translation>
    </message>
    <message>
      <source>One per line, such as pytest or npm test.</source>
      <translation>每行一条，例如 pytest 或 npm test。</translation>
    </message>
    <message>
      <source>One per line. Leave empty for the whole repository.</source>
      <translation>每行一个。留空表示整个仓库。</translation>
    </message>
    <message>
      <source>Online</source>
      <translation>在线</translation>
    </message>
    <message>
      <source>Only an edit or a retry made in this session can become a star; fork from the message instead.</source>
      <translation>只有在本会话中编辑或重试产生的备选才能成为星；请改为从这条消息分叉。</translation>
    </message>
    <message>
      <source>Only log what the rules would do</source>
      <translation>只记录，不拦截</translation>
    </message>
    <message>
      <source>Only mail that matches</source>
      <translation>邮件搜索条件</translation>
    </message>
    <message>
      <source>Only those checked</source>
      <translation>仅勾选的</translation>
    </message>
    <message>
      <source>Only web and mail links can be opened.

{url}</source>
      <translation>只能打开网页和邮件链接。

{url}</translation>
    </message>
    <message>
      <source>Only your own messages can be edited; retry the answer instead.</source>
      <translation>只能编辑你自己的消息；请改为重试这条回答。</translation>
    </message>
    <message>
      <source>Open</source>
      <translation>打开</translation>
    </message>
    <message>
      <source>Open in the browser</source>
      <translation>在浏览器中打开</translation>
    </message>
    <message>
      <source>Open its conversation</source>
      <translation>打开它的对话</translation>
    </message>
    <message>
      <source>Open the file</source>
      <translation>打开文件</translation>
    </message>
    <message>
      <source>Open the models folder</source>
      <translation>打开模型文件夹</translation>
    </message>
    <message>
      <source>Open this link?

{url}</source>
      <translation>要打开这个链接吗？

{url}</translation>
    </message>
    <message>
      <source>Open this space</source>
      <translation>打开这个空间</translation>
    </message>
    <message>
      <source>OpenAI, Anthropic, Gemini, DeepSeek, Qwen, Kimi and others, with your own key.</source>
      <translation>用你自己的密钥连接 OpenAI、Anthropic、Gemini、DeepSeek、通义千问、Kimi 等。</translation>
    </message>
    <message>
      <source>OpenRouter refused the key; enter it again under Providers.</source>
      <translation>OpenRouter 拒绝了密钥；请在“服务商”中重新输入。</translation>
    </message>
    <message>
      <source>Optional</source>
      <translation>可选</translation>
    </message>
    <message>
      <source>Optional, such as {example}</source>
      <translation>可选，如 {example}</translation>
    </message>
    <message>
      <source>Options</source>
      <translation>选项</translation>
    </message>
    <message>
      <source>Other messages that repeat it, such as edits and later answers</source>
      <translation>重复了这些内容的其他消息，例如编辑后的版本和之后的回答</translation>
    </message>
    <message>
      <source>Other private text</source>
      <translation>其他隐私内容</translation>
    </message>
    <message>
      <source>Other programs</source>
      <translation>其他程序</translation>
    </message>
    <message>
      <source>Other trees</source>
      <translation>其他对话树</translation>
    </message>
    <message>
      <source>Out of date</source>
      <translation>需要更新</translation>
    </message>
    <message>
      <source>Out of iterations</source>
      <translation>轮数用完</translation>
    </message>
    <message>
      <source>Out of money</source>
      <translation>预算用完</translation>
    </message>
    <message>
      <source>Out of scope</source>
      <translation>超出范围</translation>
    </message>
    <message>
      <source>Out of time</source>
      <translation>时间用完</translation>
    </message>
    <message>
      <source>Outline</source>
      <translation>大纲</translation>
    </message>
    <message>
      <source>Output</source>
      <translation>输出</translation>
    </message>
    <message>
      <source>Output of the check</source>
      <translation>检查的输出</translation>
    </message>
    <message>
      <source>Over 24 hours: {count}</source>
      <translation>超过 24 小时：{count} 个</translation>
    </message>
    <message>
      <source>Over 5 minutes: {count}</source>
      <translation>超过 5 分钟：{count} 个</translation>
    </message>
    <message>
      <source>Overdue</source>
      <translation>已逾期</translation>
    </message>
    <message>
      <source>Overlaps</source>
      <translation>重叠</translation>
    </message>
    <message>
      <source>Parts: {parts}, tokens: {tokens}</source>
      <translation>共 {parts} 部分，{tokens} 个词元</translation>
    </message>
    <message>
      <source>Passed</source>
      <translation>通过</translation>
    </message>
    <message>
      <source>Passport number</source>
      <translation>护照号码</translation>
    </message>
    <message>
      <source>Password</source>
      <translation>密码</translation>
    </message>
    <message>
      <source>Past imports</source>
      <translation>导入记录</translation>
    </message>
    <message>
      <source>Past imports…</source>
      <translation>导入记录…</translation>
    </message>
    <message>
      <source>Past month</source>
      <translation>最近一个月</translation>
    </message>
    <message>
      <source>Past week</source>
      <translation>最近一周</translation>
    </message>
    <message>
      <source>Past year</source>
      <translation>最近一年</translation>
    </message>
    <message>
      <source>Paste this to a colleague or another model. Nothing is sent from here.</source>
      <translation>可将它粘贴给同事或另一个模型。这里不会发送任何内容。</translation>
    </message>
    <message>
      <source>Pasted picture</source>
      <translation>粘贴的图片</translation>
    </message>
    <message>
      <source>Paths that it may change</source>
      <translation>允许改动的路径</translation>
    </message>
    <message>
      <source>Pause</source>
      <translation>暂停</translation>
    </message>
    <message>
      <source>Pause them and go on</source>
      <translation>暂停它们并继续</translation>
    </message>
    <message>
      <source>Pause them and quit</source>
      <translation>暂停它们并退出</translation>
    </message>
    <message>
      <source>Paused</source>
      <translation>已暂停</translation>
    </message>
    <message>
      <source>Pausing…</source>
      <translation>正在暂停…</translation>
    </message>
    <message>
      <source>Phone number</source>
      <translation>电话号码</translation>
    </message>
    <message>
      <source>Pin</source>
      <translation>置顶</translation>
    </message>
    <message>
      <source>Pin or unpin</source>
      <translation>置顶或取消置顶</translation>
    </message>
    <message>
      <source>Pinned</source>
      <translation>已置顶</translation>
    </message>
    <message>
      <source>Plan</source>
      <translation>计划</translation>
    </message>
    <message>
      <source>Plant the example forest</source>
      <translation>种下示例森林</translation>
    </message>
    <message>
      <source>Policy</source>
      <translation>策略</translation>
    </message>
    <message>
      <source>Port</source>
      <translation>端口</translation>
    </message>
    <message>
      <source>Preference</source>
      <translation>偏好</translation>
    </message>
    <message>
      <source>Prepare</source>
      <translation>准备</translation>
    </message>
    <message>
      <source>Preview</source>
      <translation>预览</translation>
    </message>
    <message>
      <source>Preview. New: {added}, edited: {updated}.</source>
      <translation>预览。新增：{added}，已编辑：{updated}。</translation>
    </message>
    <message>
      <source>Previous alternative</source>
      <translation>上一个备选</translation>
    </message>
    <message>
      <source>Previous turn</source>
      <translation>上一轮</translation>
    </message>
    <message>
      <source>Privacy</source>
      <translation>隐私</translation>
    </message>
    <message>
      <source>Private key</source>
      <translation>私钥</translation>
    </message>
    <message>
      <source>Procedure</source>
      <translation>做法</translation>
    </message>
    <message>
      <source>Profile</source>
      <translation>预设</translation>
    </message>
    <message>
      <source>Profiles</source>
      <translation>预设</translation>
    </message>
    <message>
      <source>Profiles and skills</source>
      <translation>预设与技能</translation>
    </message>
    <message>
      <source>Profiles and skills…</source>
      <translation>预设与技能…</translation>
    </message>
    <message>
      <source>Project</source>
      <translation>项目</translation>
    </message>
    <message>
      <source>Promote</source>
      <translation>采纳</translation>
    </message>
    <message>
      <source>Promote all</source>
      <translation>全部采纳</translation>
    </message>
    <message>
      <source>Prompt</source>
      <translation>提示</translation>
    </message>
    <message>
      <source>Prompt: {count} tokens, {cached} of them cached</source>
      <translation>提示共 {count} 个词元，其中 {cached} 个来自缓存</translation>
    </message>
    <message>
      <source>Proposed split</source>
      <translation>建议的拆分</translation>
    </message>
    <message>
      <source>Proposed split: {title}</source>
      <translation>建议的拆分：{title}</translation>
    </message>
    <message>
      <source>Proposed: {text}</source>
      <translation>提议：{text}</translation>
    </message>
    <message>
      <source>Providers</source>
      <translation>服务商</translation>
    </message>
    <message>
      <source>Push</source>
      <translation>推送</translation>
    </message>
    <message>
      <source>Pushed</source>
      <translation>已推送</translation>
    </message>
    <message>
      <source>Pushed to {remote}.</source>
      <translation>已推送到 {remote}。</translation>
    </message>
    <message>
      <source>Push…</source>
      <translation>推送…</translation>
    </message>
    <message>
      <source>Question</source>
      <translation>问题</translation>
    </message>
    <message>
      <source>Quickest</source>
      <translation>最快上手</translation>
    </message>
    <message>
      <source>Quit</source>
      <translation>退出</translation>
    </message>
    <message>
      <source>Quit anyway, and lose the unsent text?</source>
      <translation>仍要退出并丢弃未发送的文字吗？</translation>
    </message>
    <message>
      <source>Read</source>
      <translation>阅读</translation>
    </message>
    <message>
      <source>Read everything again</source>
      <translation>全部重新读取</translation>
    </message>
    <message>
      <source>Read it here</source>
      <translation>在此阅读</translation>
    </message>
    <message>
      <source>Read so far: {count}</source>
      <translation>已读取：{count}</translation>
    </message>
    <message>
      <source>Read: {added}. Removed: {removed}.</source>
      <translation>已读取：{added}。已移除：{removed}。</translation>
    </message>
    <message>
      <source>Reading the conversation…</source>
      <translation>正在读取对话…</translation>
    </message>
    <message>
      <source>Reading the folder stopped unexpectedly; sync it again.</source>
      <translation>读取文件夹时意外中止；请重新同步。</translation>
    </message>
    <message>
      <source>Reading…</source>
      <translation>正在读取…</translation>
    </message>
    <message>
      <source>Reads a repository's issues, pull requests and comments. On GitHub, open Settings &gt; Developer settings &gt; Fine-grained tokens, and make a token that may read Issues and Pull requests. A public repository needs none, but is then limited to 60 requests an hour.</source>
      <translation>读取仓库的议题、拉取请求和评论。在 GitHub 上打开 Settings &gt; Developer settings &gt; Fine-grained tokens，创建一个可读取 Issues 和 Pull requests 的令牌。公开仓库无需令牌，但每小时限 60 次请求。</translation>
    </message>
    <message>
      <source>Reads the messages and threads of channels. At api.slack.com/apps, create an app with the user token scopes channels:read, channels:history, groups:read, groups:history and users:read, install it, and copy its User OAuth Token.</source>
      <translation>读取频道中的消息和消息列。在 api.slack.com/apps 创建应用，添加用户令牌权限 channels:read、channels:history、groups:read、groups:history 和 users:read，安装后复制它的 User OAuth Token。</translation>
    </message>
    <message>
      <source>Reads the pages that you share with a connection. At notion.so/developers/connections, create an internal connection that may only read content, and copy its token. Then add it to your pages, under ••• &gt; Connections.</source>
      <translation>读取你共享给连接的页面。在 notion.so/developers/connections 创建一个只能读取内容的内部连接，复制它的令牌，再在页面的 ••• &gt; 连接 中添加它。</translation>
    </message>
    <message>
      <source>Reads tickets, replies and internal notes. In Admin Center, under Apps and integrations &gt; OAuth clients, an admin adds a confidential client; give its identifier and its secret. An older API token works too, with its admin's email address as the identifier.</source>
      <translation>读取工单、回复和内部备注。由管理员在管理中心的“应用和整合 &gt; OAuth 客户端”中添加机密客户端，然后填入它的标识符和密钥。旧的 API 令牌也可以用，此时标识符填管理员的邮箱地址。</translation>
    </message>
    <message>
      <source>Reads your mail, or the part that a Gmail search finds, and marks nothing as read. Turn on 2-Step Verification, then make an app password at myaccount.google.com/apppasswords.</source>
      <translation>读取你的全部邮件，或 Gmail 搜索到的部分，不会标为已读。请先开启两步验证，再到 myaccount.google.com/apppasswords 创建应用专用密码。</translation>
    </message>
    <message>
      <source>Reason</source>
      <translation>原因</translation>
    </message>
    <message>
      <source>Reasoning</source>
      <translation>思考过程</translation>
    </message>
    <message>
      <source>Recall</source>
      <translation>回忆</translation>
    </message>
    <message>
      <source>Recall this again</source>
      <translation>恢复回忆这条</translation>
    </message>
    <message>
      <source>Receipt {id} · {date} · {model}</source>
      <translation>回执 {id} · {date} · {model}</translation>
    </message>
    <message>
      <source>Receipts</source>
      <translation>回执</translation>
    </message>
    <message>
      <source>Recent</source>
      <translation>最近</translation>
    </message>
    <message>
      <source>Recommended</source>
      <translation>推荐</translation>
    </message>
    <message>
      <source>Recommended for this computer</source>
      <translation>适合这台电脑</translation>
    </message>
    <message>
      <source>Redacted by the rule {rule}: {count}</source>
      <translation>被规则 {rule} 隐去：{count} 段</translation>
    </message>
    <message>
      <source>Redo</source>
      <translation>重做</translation>
    </message>
    <message>
      <source>Redo: {action}</source>
      <translation>重做：{action}</translation>
    </message>
    <message>
      <source>Reduced</source>
      <translation>减弱</translation>
    </message>
    <message>
      <source>Reflect on this subject</source>
      <translation>梳理这个主题</translation>
    </message>
    <message>
      <source>Reflect when idle</source>
      <translation>空闲时梳理</translation>
    </message>
    <message>
      <source>Reflected</source>
      <translation>已梳理</translation>
    </message>
    <message>
      <source>Reflecting…</source>
      <translation>正在梳理…</translation>
    </message>
    <message>
      <source>Relations drawn: {relations}. Insights proposed: {insights}.</source>
      <translation>画出 {relations} 条关联，提议 {insights} 条心得。</translation>
    </message>
    <message>
      <source>Release to fork</source>
      <translation>松开即可分叉</translation>
    </message>
    <message>
      <source>Release to link, send or merge</source>
      <translation>松开即可关联、发送或合并</translation>
    </message>
    <message>
      <source>Release to move</source>
      <translation>松开即可移动</translation>
    </message>
    <message>
      <source>Remember</source>
      <translation>记住</translation>
    </message>
    <message>
      <source>Remember this</source>
      <translation>记住</translation>
    </message>
    <message>
      <source>Remnants on the disk itself, in system backups or in a sync service's history</source>
      <translation>磁盘本身、系统备份或同步服务历史版本中的残留</translation>
    </message>
    <message>
      <source>Remote</source>
      <translation>远程</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Remove the bookmark</source>
      <translation>移除书签</translation>
    </message>
    <message>
      <source>Remove {title} and delete its token? What it has read stays in {subject}.</source>
      <translation>移除 {title} 并删除它的令牌？已读取的内容会留在 {subject} 中。</translation>
    </message>
    <message>
      <source>Remove…</source>
      <translation>移除…</translation>
    </message>
    <message>
      <source>Removing every trace…</source>
      <translation>正在清除所有痕迹…</translation>
    </message>
    <message>
      <source>Removing its documents…</source>
      <translation>正在移除其中的文档…</translation>
    </message>
    <message>
      <source>Rename</source>
      <translation>重命名</translation>
    </message>
    <message>
      <source>Renamed</source>
      <translation>重命名</translation>
    </message>
    <message>
      <source>Renamed from {path}.</source>
      <translation>原名为 {path}。</translation>
    </message>
    <message>
      <source>Rename…</source>
      <translation>重命名…</translation>
    </message>
    <message>
      <source>Replace it…</source>
      <translation>更换…</translation>
    </message>
    <message>
      <source>Replace the main key? Programs that hold the old one are shut out.</source>
      <translation>要更换主密钥吗？持有旧密钥的程序将无法再访问。</translation>
    </message>
    <message>
      <source>Replay</source>
      <translation>重放</translation>
    </message>
    <message>
      <source>Repository</source>
      <translation>仓库</translation>
    </message>
    <message>
      <source>Reserve for cleaning up (%)</source>
      <translation>收尾备用金（%）</translation>
    </message>
    <message>
      <source>Reset this step</source>
      <translation>重置此步骤</translation>
    </message>
    <message>
      <source>Resolution</source>
      <translation>处理结果</translation>
    </message>
    <message>
      <source>Resolution: {time} on average</source>
      <translation>解决用时：平均 {time}</translation>
    </message>
    <message>
      <source>Resolution…</source>
      <translation>处理结果…</translation>
    </message>
    <message>
      <source>Resolved</source>
      <translation>已解决</translation>
    </message>
    <message>
      <source>Restore</source>
      <translation>恢复</translation>
    </message>
    <message>
      <source>Restore…</source>
      <translation>恢复…</translation>
    </message>
    <message>
      <source>Restoring…</source>
      <translation>正在恢复…</translation>
    </message>
    <message>
      <source>Result</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Results</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Resume</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>Resuming…</source>
      <translation>正在恢复…</translation>
    </message>
    <message>
      <source>Retire</source>
      <translation>停用</translation>
    </message>
    <message>
      <source>Retry</source>
      <translation>重试</translation>
    </message>
    <message>
      <source>Retry the last answer</source>
      <translation>重试上一条回答</translation>
    </message>
    <message>
      <source>Retry with another model</source>
      <translation>换个模型重试</translation>
    </message>
    <message>
      <source>Review</source>
      <translation>审阅</translation>
    </message>
    <message>
      <source>Review labels…</source>
      <translation>审核标签…</translation>
    </message>
    <message>
      <source>Review the work</source>
      <translation>审阅成果</translation>
    </message>
    <message>
      <source>Review the work…</source>
      <translation>审阅成果…</translation>
    </message>
    <message>
      <source>Review…</source>
      <translation>查看…</translation>
    </message>
    <message>
      <source>Revoke</source>
      <translation>吊销</translation>
    </message>
    <message>
      <source>Right</source>
      <translation>右侧</translation>
    </message>
    <message>
      <source>Right branch</source>
      <translation>右侧分支</translation>
    </message>
    <message>
      <source>Rounds of tool calls</source>
      <translation>工具调用轮数</translation>
    </message>
    <message>
      <source>Rows of {tables} refer to rows that are gone; restore a backup if you miss anything.</source>
      <translation>{tables} 中有些行引用了已不存在的行；如果发现内容缺失，请恢复备份。</translation>
    </message>
    <message>
      <source>Rules, with no model</source>
      <translation>按规则整理，不用模型</translation>
    </message>
    <message>
      <source>Run again</source>
      <translation>再次运行</translation>
    </message>
    <message>
      <source>Run again…</source>
      <translation>再次运行…</translation>
    </message>
    <message>
      <source>Run local models on</source>
      <translation>本地模型运行于</translation>
    </message>
    <message>
      <source>Run this once in a terminal, and start Claude Code again.</source>
      <translation>在终端中运行一次，然后重新启动 Claude Code。</translation>
    </message>
    <message>
      <source>SLA</source>
      <translation>SLA</translation>
    </message>
    <message>
      <source>STARGROVE_API_KEY sets the main key; change it there.</source>
      <translation>主密钥由 STARGROVE_API_KEY 设定；请在那里更改。</translation>
    </message>
    <message>
      <source>STARGROVE_REGION sets this installation's region; change it there.</source>
      <translation>本机的区域由 STARGROVE_REGION 决定；请在那里更改。</translation>
    </message>
    <message>
      <source>Same as the system</source>
      <translation>跟随系统</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Save and preview</source>
      <translation>保存并预览</translation>
    </message>
    <message>
      <source>Save and test</source>
      <translation>保存并测试</translation>
    </message>
    <message>
      <source>Save as Markdown</source>
      <translation>保存为 Markdown</translation>
    </message>
    <message>
      <source>Save as Markdown…</source>
      <translation>保存为 Markdown…</translation>
    </message>
    <message>
      <source>Save the file</source>
      <translation>保存文件</translation>
    </message>
    <message>
      <source>Save this as {file}, or add it to the servers that are listed there.</source>
      <translation>把它保存为 {file}，或加入该文件已有的服务器列表。</translation>
    </message>
    <message>
      <source>Saved the picture.</source>
      <translation>图片已保存。</translation>
    </message>
    <message>
      <source>Saved.</source>
      <translation>已保存。</translation>
    </message>
    <message>
      <source>Saved. The rules are enforced.</source>
      <translation>已保存。规则正在执行。</translation>
    </message>
    <message>
      <source>Saved. The rules keep nothing back until you enforce them.</source>
      <translation>已保存。改为执行规则之前，不会拦下任何内容。</translation>
    </message>
    <message>
      <source>Say it in your own words. You will see a form to check, and nothing runs before you start it.</source>
      <translation>用你自己的话说就好。接下来会有一张表单供你核对，在你启动之前不会运行任何东西。</translation>
    </message>
    <message>
      <source>Say something, or type @ to bring something in…</source>
      <translation>说点什么，或输入 @ 引用内容…</translation>
    </message>
    <message>
      <source>Scope</source>
      <translation>范围</translation>
    </message>
    <message>
      <source>Scope, summary or reference</source>
      <translation>范围、摘要或引用</translation>
    </message>
    <message>
      <source>Search</source>
      <translation>搜索</translation>
    </message>
    <message>
      <source>Search everything that was said</source>
      <translation>搜索说过的一切</translation>
    </message>
    <message>
      <source>Search memory</source>
      <translation>搜索记忆</translation>
    </message>
    <message>
      <source>Secret</source>
      <translation>密钥</translation>
    </message>
    <message>
      <source>See an example</source>
      <translation>看看示例</translation>
    </message>
    <message>
      <source>See what it changed, then merge, push or discard it.</source>
      <translation>查看它的改动，然后合并、推送或丢弃。</translation>
    </message>
    <message>
      <source>Select all</source>
      <translation>全选</translation>
    </message>
    <message>
      <source>Select every star</source>
      <translation>选择所有星</translation>
    </message>
    <message>
      <source>Select or deselect the open star</source>
      <translation>选择或取消选择当前的星</translation>
    </message>
    <message>
      <source>Select the whole tree</source>
      <translation>选择整棵树</translation>
    </message>
    <message>
      <source>Selected: {count}</source>
      <translation>已选：{count}</translation>
    </message>
    <message>
      <source>Selected: {count}. Right-click one, or press A.</source>
      <translation>已选：{count}。右键点击其中一颗，或按 A。</translation>
    </message>
    <message>
      <source>Send</source>
      <translation>发送</translation>
    </message>
    <message>
      <source>Send as an insight</source>
      <translation>作为心得发送</translation>
    </message>
    <message>
      <source>Send as an insight to “{title}”</source>
      <translation>作为心得发送给“{title}”</translation>
    </message>
    <message>
      <source>Send it anyway</source>
      <translation>仍然发送</translation>
    </message>
    <message>
      <source>Send the conclusion to the parent</source>
      <translation>把结论送回上级</translation>
    </message>
    <message>
      <source>Send them as they are</source>
      <translation>原样发送</translation>
    </message>
    <message>
      <source>Sent a message</source>
      <translation>发送了消息</translation>
    </message>
    <message>
      <source>Sent, as the rule {rule} is only logged: {count}</source>
      <translation>规则 {rule} 只记录不拦截，照常发送：{count} 段</translation>
    </message>
    <message>
      <source>Sent. The next message in “{title}” will carry it.</source>
      <translation>已发送。“{title}”的下一条消息会带上它。</translation>
    </message>
    <message>
      <source>Sent. The parent's next message will carry it.</source>
      <translation>已送出，上级会话的下一条消息会带上它。</translation>
    </message>
    <message>
      <source>Serve programs on this computer while Stargrove is open</source>
      <translation>Stargrove 打开时为本机程序提供服务</translation>
    </message>
    <message>
      <source>Server address</source>
      <translation>服务器地址</translation>
    </message>
    <message>
      <source>Service</source>
      <translation>服务</translation>
    </message>
    <message>
      <source>Serving at {url}. Its routes are described at {url}/docs.</source>
      <translation>正在 {url} 提供服务。接口说明见 {url}/docs。</translation>
    </message>
    <message>
      <source>Sessions</source>
      <translation>会话</translation>
    </message>
    <message>
      <source>Sessions: {count}</source>
      <translation>会话：{count}</translation>
    </message>
    <message>
      <source>Set by the environment</source>
      <translation>由环境变量指定</translation>
    </message>
    <message>
      <source>Settings</source>
      <translation>设置</translation>
    </message>
    <message>
      <source>Settings…</source>
      <translation>设置…</translation>
    </message>
    <message>
      <source>Short</source>
      <translation>简短</translation>
    </message>
    <message>
      <source>Show</source>
      <translation>查看</translation>
    </message>
    <message>
      <source>Show all problems</source>
      <translation>显示全部问题</translation>
    </message>
    <message>
      <source>Show it to the model again</source>
      <translation>重新让模型看到</translation>
    </message>
    <message>
      <source>Show or hide the sidebar</source>
      <translation>显示或隐藏侧栏</translation>
    </message>
    <message>
      <source>Show the map</source>
      <translation>显示星图</translation>
    </message>
    <message>
      <source>Show the text</source>
      <translation>查看文本</translation>
    </message>
    <message>
      <source>Showing {shown} of {total}</source>
      <translation>共 {total} 条，显示 {shown} 条</translation>
    </message>
    <message>
      <source>Skill</source>
      <translation>技能</translation>
    </message>
    <message>
      <source>Skills</source>
      <translation>技能</translation>
    </message>
    <message>
      <source>Slack refused the request ({reason}); sync again to go on from here.</source>
      <translation>Slack 拒绝了请求（{reason}），再次同步即可从这里继续。</translation>
    </message>
    <message>
      <source>Slack shows no channel {name} to this token; check the name, and join the channel.</source>
      <translation>该令牌在 Slack 上看不到频道 {name}，请检查名称，并加入该频道。</translation>
    </message>
    <message>
      <source>Some background work ({kinds}) keeps failing; it is tried again when there is more of it.</source>
      <translation>部分后台工作（{kinds}）一再失败；有新的同类工作时会再试。</translation>
    </message>
    <message>
      <source>Some earlier output is not shown.</source>
      <translation>部分较早的输出未显示。</translation>
    </message>
    <message>
      <source>Some of this was erased meanwhile, so nothing was sent; try again.</source>
      <translation>其中一部分刚被抹除，因此什么都没有发送；请重试。</translation>
    </message>
    <message>
      <source>Something is being erased; wait for that to end, and try again.</source>
      <translation>正在抹除内容；请等它结束后再试。</translation>
    </message>
    <message>
      <source>Something is still running here; wait, or stop it first.</source>
      <translation>这里还有任务在进行；请稍候，或先将其停止。</translation>
    </message>
    <message>
      <source>Something went wrong inside Stargrove. Your conversations are safe.</source>
      <translation>Stargrove 内部出错了。你的对话没有丢失。</translation>
    </message>
    <message>
      <source>Sort</source>
      <translation>排序</translation>
    </message>
    <message>
      <source>Source</source>
      <translation>来源</translation>
    </message>
    <message>
      <source>Sources</source>
      <translation>来源</translation>
    </message>
    <message>
      <source>Space</source>
      <translation>空间</translation>
    </message>
    <message>
      <source>Spaces</source>
      <translation>空间</translation>
    </message>
    <message>
      <source>Split</source>
      <translation>拆分</translation>
    </message>
    <message>
      <source>Split off side questions</source>
      <translation>拆分题外话</translation>
    </message>
    <message>
      <source>Split proposed</source>
      <translation>提议拆分</translation>
    </message>
    <message>
      <source>Standing instructions</source>
      <translation>常设指示</translation>
    </message>
    <message>
      <source>Standing instructions…</source>
      <translation>常设指示…</translation>
    </message>
    <message>
      <source>Star</source>
      <translation>星</translation>
    </message>
    <message>
      <source>Star map</source>
      <translation>星图</translation>
    </message>
    <message>
      <source>Stargrove cannot reach</source>
      <translation>Stargrove 无法清除</translation>
    </message>
    <message>
      <source>Stargrove cannot write to {folder}; make it a folder that you may write to, or choose another.</source>
      <translation>Stargrove 无法写入 {folder}；请让它成为可写的文件夹，或另选一个。</translation>
    </message>
    <message>
      <source>Stargrove is free software under the Apache License 2.0. It is built with Python, llama.cpp and Qt {version}, which it uses under the LGPL 3.0.</source>
      <translation>Stargrove 是依据 Apache License 2.0 发布的自由软件，以 Python、llama.cpp 和 Qt {version} 构建，其中 Qt 依据 LGPL 3.0 使用。</translation>
    </message>
    <message>
      <source>Stargrove is not waiting for {folder}.</source>
      <translation>Stargrove 并未在等待 {folder}。</translation>
    </message>
    <message>
      <source>Stargrove makes a backup every six hours, if it is open and something has changed.</source>
      <translation>Stargrove 打开且内容有变化时，每六小时自动备份一次。</translation>
    </message>
    <message>
      <source>Stargrove may not read the folder {name}; allow it in the system's settings.</source>
      <translation>Stargrove 无权读取文件夹 {name}；请在系统设置中允许。</translation>
    </message>
    <message>
      <source>Stargrove met an error of its own ({kind}); resume this agent to try again.</source>
      <translation>Stargrove 自身出现错误（{kind}）；恢复此智能体即可重试。</translation>
    </message>
    <message>
      <source>Stargrove was closed or crashed while this agent ran; resume it to go on.</source>
      <translation>此智能体运行时 Stargrove 被关闭或崩溃了；点“继续”可接着运行。</translation>
    </message>
    <message>
      <source>Stargrove will be back in a moment…</source>
      <translation>Stargrove 马上回来…</translation>
    </message>
    <message>
      <source>Stargrove will keep trying.</source>
      <translation>Stargrove 会继续尝试。</translation>
    </message>
    <message>
      <source>Stargrove will open its default data folder, without the conversations on the missing disk. They stay on that disk.</source>
      <translation>Stargrove 将打开默认的数据文件夹，其中没有未连接磁盘上的对话。那些对话仍留在该磁盘上。</translation>
    </message>
    <message>
      <source>Stargrove will open with no conversations. Your backups stay.</source>
      <translation>Stargrove 打开后将没有任何对话。你的备份会保留。</translation>
    </message>
    <message>
      <source>Stargrove will stop waiting for {folder}. Whatever is in it stays, erased text included.</source>
      <translation>Stargrove 将不再等待 {folder}。其中的内容都会保留，包括已抹除的文字。</translation>
    </message>
    <message>
      <source>Start a conversation</source>
      <translation>开始对话</translation>
    </message>
    <message>
      <source>Start afresh</source>
      <translation>从头开始</translation>
    </message>
    <message>
      <source>Start afresh…</source>
      <translation>从头开始…</translation>
    </message>
    <message>
      <source>Start from an example</source>
      <translation>从示例开始</translation>
    </message>
    <message>
      <source>Start the agent</source>
      <translation>启动智能体</translation>
    </message>
    <message>
      <source>Started</source>
      <translation>已启动</translation>
    </message>
    <message>
      <source>Started again</source>
      <translation>再次启动</translation>
    </message>
    <message>
      <source>Starter model</source>
      <translation>入门模型</translation>
    </message>
    <message>
      <source>Starting…</source>
      <translation>正在启动…</translation>
    </message>
    <message>
      <source>Starts from a summary</source>
      <translation>从摘要开始</translation>
    </message>
    <message>
      <source>Starts with</source>
      <translation>起始内容</translation>
    </message>
    <message>
      <source>State</source>
      <translation>状态</translation>
    </message>
    <message>
      <source>Status</source>
      <translation>状态</translation>
    </message>
    <message>
      <source>Step</source>
      <translation>步骤</translation>
    </message>
    <message>
      <source>Step prompts</source>
      <translation>步骤提示词</translation>
    </message>
    <message>
      <source>Step prompts…</source>
      <translation>步骤提示词…</translation>
    </message>
    <message>
      <source>Step through the turns…</source>
      <translation>逐轮查看…</translation>
    </message>
    <message>
      <source>Steps</source>
      <translation>步骤</translation>
    </message>
    <message>
      <source>Still open</source>
      <translation>待解决</translation>
    </message>
    <message>
      <source>Stop</source>
      <translation>停止</translation>
    </message>
    <message>
      <source>Stop finding</source>
      <translation>结束查找</translation>
    </message>
    <message>
      <source>Stop waiting</source>
      <translation>不再等待</translation>
    </message>
    <message>
      <source>Stopped</source>
      <translation>已停止</translation>
    </message>
    <message>
      <source>Stopped. What was stored stays, and the next sync goes on from there.</source>
      <translation>已停止。已保存的内容会保留，下次同步将从那里继续。</translation>
    </message>
    <message>
      <source>Stopping…</source>
      <translation>正在停止…</translation>
    </message>
    <message>
      <source>Storage</source>
      <translation>存储</translation>
    </message>
    <message>
      <source>Subject</source>
      <translation>主题</translation>
    </message>
    <message>
      <source>Subjects</source>
      <translation>主题</translation>
    </message>
    <message>
      <source>Subjects appear here once you have some that are not local only.</source>
      <translation>有了未设为仅限本地的主题后，它们会显示在这里。</translation>
    </message>
    <message>
      <source>Subjects that agents may use</source>
      <translation>智能体可以使用的主题</translation>
    </message>
    <message>
      <source>Subjects…</source>
      <translation>管理主题…</translation>
    </message>
    <message>
      <source>Such as eu or cn. An installation will not open a space of another region.</source>
      <translation>例如 cn 或 eu。本机不会打开其他区域的空间。</translation>
    </message>
    <message>
      <source>Suggested</source>
      <translation>建议的</translation>
    </message>
    <message>
      <source>Suggestions that this applies to: {count}</source>
      <translation>涉及的建议：{count} 条</translation>
    </message>
    <message>
      <source>Summary</source>
      <translation>摘要</translation>
    </message>
    <message>
      <source>Summary written</source>
      <translation>已写摘要</translation>
    </message>
    <message>
      <source>Switch between map and outline</source>
      <translation>在星图和大纲之间切换</translation>
    </message>
    <message>
      <source>Sync</source>
      <translation>同步</translation>
    </message>
    <message>
      <source>Sync now</source>
      <translation>立即同步</translation>
    </message>
    <message>
      <source>Synced. New: {added}, edited: {updated}.</source>
      <translation>已同步。新增：{added}，已编辑：{updated}。</translation>
    </message>
    <message>
      <source>Syncing…</source>
      <translation>正在同步…</translation>
    </message>
    <message>
      <source>System prompt</source>
      <translation>系统提示</translation>
    </message>
    <message>
      <source>System prompt of new trees</source>
      <translation>新对话树的系统提示</translation>
    </message>
    <message>
      <source>Taken from its first message</source>
      <translation>取自第一条消息</translation>
    </message>
    <message>
      <source>Tell the agent something for its next step…</source>
      <translation>给智能体留言，它会在下一步读到…</translation>
    </message>
    <message>
      <source>Temperature</source>
      <translation>温度</translation>
    </message>
    <message>
      <source>Text and files</source>
      <translation>文字和文件</translation>
    </message>
    <message>
      <source>Texts left out: {count}</source>
      <translation>略去的文本：{count} 段</translation>
    </message>
    <message>
      <source>Texts redacted: {count}</source>
      <translation>隐去的文本：{count} 段</translation>
    </message>
    <message>
      <source>That agent has not ended; stop it or kill it first.</source>
      <translation>那个智能体还没有结束；请先停止或终止它。</translation>
    </message>
    <message>
      <source>That answer is still being written; wait for it to end.</source>
      <translation>那条回答还在生成，请等它结束。</translation>
    </message>
    <message>
      <source>That cannot name a thread; give 1 to {limit} characters.</source>
      <translation>这不能用作工单名称；请输入 1 到 {limit} 个字符。</translation>
    </message>
    <message>
      <source>That folder is still being unlinked; link it again in a moment.</source>
      <translation>该文件夹仍在取消关联；请稍后再关联。</translation>
    </message>
    <message>
      <source>That is not a Zendesk account; give its address, like acme.zendesk.com.</source>
      <translation>这不是 Zendesk 账户，请填写它的地址，如 acme.zendesk.com。</translation>
    </message>
    <message>
      <source>That is not a channel; give its name, like #general, or a link to it.</source>
      <translation>这不是频道，请填写频道名称（如 #general）或它的链接。</translation>
    </message>
    <message>
      <source>That is not a date; give the year, the month and the day, like 2026-01-31.</source>
      <translation>这不是日期，请按年、月、日填写，如 2026-01-31。</translation>
    </message>
    <message>
      <source>That is not a repository; give its address, or a name like acme/api.</source>
      <translation>这不是仓库，请填写仓库地址，或 acme/api 这样的名称。</translation>
    </message>
    <message>
      <source>That is not a web address; give one that starts with http:// or https://.</source>
      <translation>这不是网址；请输入以 http:// 或 https:// 开头的地址。</translation>
    </message>
    <message>
      <source>That is not an address that a token may be sent to; give one that starts with {scheme}:// and holds no password or query.</source>
      <translation>不能把令牌发送到这个地址，请填写以 {scheme}:// 开头、不含密码和查询参数的地址。</translation>
    </message>
    <message>
      <source>That is not an answer that was cut off; send a message instead.</source>
      <translation>这不是一条被截断的回答；请直接发送消息。</translation>
    </message>
    <message>
      <source>That is not an email address; give one like name@example.com.</source>
      <translation>这不是邮箱地址，请按 name@example.com 的形式填写。</translation>
    </message>
    <message>
      <source>That is {provider}'s address, not your own machine's; give your server's address.</source>
      <translation>这是 {provider} 的地址，不是你自己的机器；请填写你的服务器地址。</translation>
    </message>
    <message>
      <source>That key holds a space or an unusual character; copy it again.</source>
      <translation>密钥中含有空格或异常字符；请重新复制。</translation>
    </message>
    <message>
      <source>That kind of Slack token cannot read; give the one that starts xoxp-.</source>
      <translation>这类 Slack 令牌无法读取内容，请使用以 xoxp- 开头的令牌。</translation>
    </message>
    <message>
      <source>That memory has been merged into another; change that one instead.</source>
      <translation>这条记忆已并入另一条；请修改合并后的那条。</translation>
    </message>
    <message>
      <source>That name cannot be used; give one of 1 to {limit} printable characters.</source>
      <translation>不能使用这个名称；请输入 1 到 {limit} 个可见字符。</translation>
    </message>
    <message>
      <source>That question is left out; put it back to have it answered.</source>
      <translation>那个问题已被排除，请先恢复它再回答。</translation>
    </message>
    <message>
      <source>That question was erased; send a message instead.</source>
      <translation>那个问题已被抹除；请改为发送一条消息。</translation>
    </message>
    <message>
      <source>That receipt is itself a replay; replay its parent.</source>
      <translation>该回执本身就是重放；请重放它的原回执。</translation>
    </message>
    <message>
      <source>That receipt passed no policy; replay it in Stargrove itself.</source>
      <translation>该回执未经过策略；请在 Stargrove 中重放。</translation>
    </message>
    <message>
      <source>That receipt's task or policy is gone, so it cannot be replayed.</source>
      <translation>该回执的任务或策略已不存在，无法重放。</translation>
    </message>
    <message>
      <source>That region cannot be used; give a name of up to {limit} characters, such as eu.</source>
      <translation>不能使用这个区域；请给出不超过 {limit} 个字符的名称，例如 cn。</translation>
    </message>
    <message>
      <source>That repository is not on github.com; for GitHub Enterprise, also give the server address, which ends in /api/v3.</source>
      <translation>该仓库不在 github.com 上；如果是 GitHub Enterprise，请同时填写以 /api/v3 结尾的服务器地址。</translation>
    </message>
    <message>
      <source>That split is no longer proposed; fork the session instead.</source>
      <translation>这个拆分提议已失效，请改用分叉。</translation>
    </message>
    <message>
      <source>That takes {amount} from the agent {name}, which can spare only {spare}.</source>
      <translation>这需要从智能体 {name} 拨出 {amount}，而它最多只能拨出 {spare}。</translation>
    </message>
    <message>
      <source>That text has no label {name}; check its labels.</source>
      <translation>这段文本没有标签 {name}；请查看它的标签。</translation>
    </message>
    <message>
      <source>That text is longer than {limit} characters; split it into parts.</source>
      <translation>文本超过 {limit} 个字符；请分成几部分。</translation>
    </message>
    <message>
      <source>That text is not valid Unicode; retype it and try again.</source>
      <translation>文本不是有效的 Unicode；请重新输入后再试。</translation>
    </message>
    <message>
      <source>That token holds an unusual character or is too long; copy it again.</source>
      <translation>该令牌含有异常字符或过长，请重新复制。</translation>
    </message>
    <message>
      <source>That was a new topic, so it has a star of its own. Undo takes it back.</source>
      <translation>这是个新话题，已单独成星。撤销即可还原。</translation>
    </message>
    <message>
      <source>That was erased meanwhile; try again.</source>
      <translation>该内容刚刚已被抹除；请重试。</translation>
    </message>
    <message>
      <source>The /stargrove skill</source>
      <translation>/stargrove 技能</translation>
    </message>
    <message>
      <source>The /stargrove skill…</source>
      <translation>/stargrove 技能…</translation>
    </message>
    <message>
      <source>The CPU only</source>
      <translation>仅 CPU</translation>
    </message>
    <message>
      <source>The Slack app lacks the scope {scope}; add it to the user token scopes, install the app again, and sync again.</source>
      <translation>Slack 应用缺少权限 {scope}，请把它加入用户令牌权限，重新安装应用后再同步。</translation>
    </message>
    <message>
      <source>The agent has stopped making changes. There is no check.</source>
      <translation>智能体已不再做出改动。没有设置检查。</translation>
    </message>
    <message>
      <source>The agent says that it is done. There is no check.</source>
      <translation>智能体表示已完成。没有设置检查。</translation>
    </message>
    <message>
      <source>The agent {name} above it is paused; resume that one.</source>
      <translation>它的上级智能体 {name} 已暂停；请让那一个继续。</translation>
    </message>
    <message>
      <source>The agent {name} allows {count} levels below it; do this work without a child.</source>
      <translation>智能体 {name} 之下最多允许 {count} 层；请不用子智能体完成这项工作。</translation>
    </message>
    <message>
      <source>The agent {name} has already spent or set aside {amount}; its cap cannot be lower.</source>
      <translation>智能体 {name} 已花费或预留 {amount}；上限不能比这更低。</translation>
    </message>
    <message>
      <source>The agent {name} has ended; run it again if it should go on.</source>
      <translation>智能体 {name} 已结束；要让它接着做，请再次运行。</translation>
    </message>
    <message>
      <source>The agent {name} has not ended yet.</source>
      <translation>智能体 {name} 还没有结束。</translation>
    </message>
    <message>
      <source>The agent {name} has not read your last {count} messages; wait until it has.</source>
      <translation>智能体 {name} 还没读你最近的 {count} 条消息；请等它读完。</translation>
    </message>
    <message>
      <source>The agent {name} has spent {amount}, which is all of its cap; raise the cap first.</source>
      <translation>智能体 {name} 已花费 {amount}，达到了上限；请先提高上限。</translation>
    </message>
    <message>
      <source>The agent {name} is in the trash or the archive; restore it first.</source>
      <translation>智能体 {name} 在回收站或归档中；请先恢复它。</translation>
    </message>
    <message>
      <source>The agent {name} is not waiting for approval.</source>
      <translation>智能体 {name} 没有在等待批准。</translation>
    </message>
    <message>
      <source>The agent {name} is paused, ending or ended, so nothing can start under it.</source>
      <translation>智能体 {name} 已暂停、正在结束或已结束，不能在它之下启动新的智能体。</translation>
    </message>
    <message>
      <source>The agent {name} may have {count} children at a time; wait for one to end.</source>
      <translation>智能体 {name} 同时最多有 {count} 个子智能体；请等其中一个结束。</translation>
    </message>
    <message>
      <source>The agent {name} may have {count} descendants at a time; wait for one to end.</source>
      <translation>智能体 {name} 同时最多有 {count} 个后代；请等其中一个结束。</translation>
    </message>
    <message>
      <source>The agent {name} no longer has a branch to work on; start a new agent.</source>
      <translation>智能体 {name} 已没有可供工作的分支；请启动一个新的智能体。</translation>
    </message>
    <message>
      <source>The agents there are paused first, and lose whatever they have not committed.</source>
      <translation>那里的智能体会先被暂停，尚未提交的内容将会丢失。</translation>
    </message>
    <message>
      <source>The answer reached its length limit.</source>
      <translation>回答已达到长度上限。</translation>
    </message>
    <message>
      <source>The backup folder {folder} is not connected, so backups go into the data folder.</source>
      <translation>备份文件夹 {folder} 未连接，备份暂时存入数据文件夹。</translation>
    </message>
    <message>
      <source>The backup of {moment} will be gone for good.</source>
      <translation>{moment} 的备份将被永久删除。</translation>
    </message>
    <message>
      <source>The backups in {folder} still hold it, and will be removed once that is connected.</source>
      <translation>{folder} 中的备份仍含有这些内容，待该位置连接后将被删除。</translation>
    </message>
    <message>
      <source>The branch {branch} and its worktree are deleted for good, with those of its children. Its conversation and its reports stay.</source>
      <translation>分支 {branch} 及其工作树将被永久删除，子智能体的也一并删除。它的对话和报告会保留。</translation>
    </message>
    <message>
      <source>The branch {branch} exists already. Rename it, or choose another name.</source>
      <translation>分支 {branch} 已存在。请给它改名，或换一个名字。</translation>
    </message>
    <message>
      <source>The branch {branch} is checked out in {folder}. Switch away from it first.</source>
      <translation>分支 {branch} 正在 {folder} 中检出。请先切换到别的分支。</translation>
    </message>
    <message>
      <source>The branch {branch} keeps changing. Try again later.</source>
      <translation>分支 {branch} 一直在变动。请稍后再试。</translation>
    </message>
    <message>
      <source>The branch {branch} leaves this computer for the remote “{remote}”. {target} is not pushed.</source>
      <translation>分支 {branch} 将离开这台电脑，推送到远程仓库“{remote}”。不会推送 {target}。</translation>
    </message>
    <message>
      <source>The budget includes the {amount} that it has spent so far.</source>
      <translation>预算包含它至今已花费的 {amount}。</translation>
    </message>
    <message>
      <source>The cap on {name} cannot be {value}; give a number from {least} to {most}.</source>
      <translation>{name} 的上限不能是 {value}；请填写 {least} 到 {most} 之间的数。</translation>
    </message>
    <message>
      <source>The cap on {name} cannot be {value}; give a whole number from {least} to {most}.</source>
      <translation>{name} 的上限不能是 {value}；请填写 {least} 到 {most} 之间的整数。</translation>
    </message>
    <message>
      <source>The catalogue has no model {name}; choose one of {names}.</source>
      <translation>模型目录中没有 {name}；请从 {names} 中选择。</translation>
    </message>
    <message>
      <source>The certificate of {service} is not trusted, so nothing was sent; check the address, the proxy and this computer's clock.</source>
      <translation>{service} 的证书不受信任，因此未发送任何内容，请检查地址、代理和本机时钟。</translation>
    </message>
    <message>
      <source>The change is too large to show whole.</source>
      <translation>改动太大，无法完整显示。</translation>
    </message>
    <message>
      <source>The check exited with code {code}.</source>
      <translation>检查已退出，退出码为 {code}。</translation>
    </message>
    <message>
      <source>The check failed.</source>
      <translation>检查未通过。</translation>
    </message>
    <message>
      <source>The check has not run.</source>
      <translation>检查尚未运行。</translation>
    </message>
    <message>
      <source>The check passed, but the agent changed the check's own file.</source>
      <translation>检查已通过，但智能体改动了检查自身的文件。</translation>
    </message>
    <message>
      <source>The check passed, but the work has changed since.</source>
      <translation>检查曾经通过，但之后成果又有改动。</translation>
    </message>
    <message>
      <source>The check passed.</source>
      <translation>检查已通过。</translation>
    </message>
    <message>
      <source>The check passed. The agent changed existing tests; read them before merging.</source>
      <translation>检查已通过。智能体改动了已有的测试，合并前请先查看。</translation>
    </message>
    <message>
      <source>The check was stopped, since its time was up.</source>
      <translation>时间已到，检查已停止。</translation>
    </message>
    <message>
      <source>The command {command} has a quotation that is not closed.</source>
      <translation>命令 {command} 里有未闭合的引号。</translation>
    </message>
    <message>
      <source>The completion check is a guess from the repository's files.</source>
      <translation>完成检查是根据仓库中的文件推测的。</translation>
    </message>
    <message>
      <source>The connection to {provider} broke off; continue the answer, or retry it.</source>
      <translation>与 {provider} 的连接中断；请继续或重试这条回答。</translation>
    </message>
    <message>
      <source>The conversation is too long for this model; shorten the message, or lower this session's context length so that older messages are left out.</source>
      <translation>对话对这个模型来说太长；请缩短消息，或调低本会话的上下文长度以略去较早的消息。</translation>
    </message>
    <message>
      <source>The damaged file</source>
      <translation>损坏的文件</translation>
    </message>
    <message>
      <source>The data folder has just been moved; try again.</source>
      <translation>数据文件夹刚刚被移动；请重试。</translation>
    </message>
    <message>
      <source>The default</source>
      <translation>默认</translation>
    </message>
    <message>
      <source>The disk that holds {folder} has only {megabytes} MB left; free some space.</source>
      <translation>{folder} 所在的磁盘只剩 {megabytes} MB；请腾出一些空间。</translation>
    </message>
    <message>
      <source>The disk that holds {folder} is full; free some space and try again.</source>
      <translation>{folder} 所在的磁盘已满；请腾出空间后重试。</translation>
    </message>
    <message>
      <source>The disk that holds {folder} reported an error; check that it is connected and has free space.</source>
      <translation>{folder} 所在的磁盘出错；请检查它是否已连接且有剩余空间。</translation>
    </message>
    <message>
      <source>The download of {title} did not match its checksum and was deleted; try again, or set another mirror in the settings.</source>
      <translation>下载的 {title} 与校验和不符，已删除；请重试，或在设置中换一个镜像。</translation>
    </message>
    <message>
      <source>The download of {title} stopped unexpectedly; start it again and it will resume.</source>
      <translation>{title} 的下载意外中止；重新开始即可续传。</translation>
    </message>
    <message>
      <source>The embedder's vectors have changed size; choose another embedder.</source>
      <translation>嵌入模型的向量维度变了；请换一个嵌入模型。</translation>
    </message>
    <message>
      <source>The episode {id} is not an attached file; check the id.</source>
      <translation>记录 {id} 不是附件；请检查编号。</translation>
    </message>
    <message>
      <source>The export is saved.</source>
      <translation>导出文件已保存。</translation>
    </message>
    <message>
      <source>The export stopped unexpectedly; try it again.</source>
      <translation>导出意外中止；请重试。</translation>
    </message>
    <message>
      <source>The first rule that matches decides: deny leaves a text out, and redact puts a mark in its place. Masking of keys and local-only subjects hold in either mode.</source>
      <translation>以第一条匹配的规则为准：deny 略去整段文本，redact 用一个标记代替它。密钥遮盖和仅限本地的主题在两种模式下都生效。</translation>
    </message>
    <message>
      <source>The goal is empty; say what the agent should do.</source>
      <translation>目标是空的；请说明要智能体做什么。</translation>
    </message>
    <message>
      <source>The import is undone. Taken out: {counts}.</source>
      <translation>导入已撤销。已移除：{counts}。</translation>
    </message>
    <message>
      <source>The import stopped unexpectedly; run it again, and it will add what is missing.</source>
      <translation>导入意外中止；再导入一次即可补上缺少的内容。</translation>
    </message>
    <message>
      <source>The import was stopped</source>
      <translation>导入已停止</translation>
    </message>
    <message>
      <source>The inbox is empty. An insight is a note that rides on your next message: from another branch, from reflecting, or from you.</source>
      <translation>收件箱是空的。心得是随下一条消息发送的备注，可以来自其他分支、梳理的结果或你自己。</translation>
    </message>
    <message>
      <source>The key is on the clipboard.</source>
      <translation>密钥已复制到剪贴板。</translation>
    </message>
    <message>
      <source>The key that signed this receipt is not on this computer.</source>
      <translation>签署这张回执的密钥不在这台电脑上。</translation>
    </message>
    <message>
      <source>The keyring has no token for {name}; unlock the keyring, or give the connector its token again.</source>
      <translation>密钥环中没有 {name} 的令牌，请解锁密钥环，或重新填写该连接器的令牌。</translation>
    </message>
    <message>
      <source>The keys in {path} cannot be read; delete the file and make them again.</source>
      <translation>无法读取 {path} 中的密钥；请删除该文件后重新生成。</translation>
    </message>
    <message>
      <source>The last good backup is from {moment}. Restoring it brings back everything up to then.</source>
      <translation>最近的完好备份来自 {moment}。恢复它可以找回此前的全部内容。</translation>
    </message>
    <message>
      <source>The link to {provider} stopped unexpectedly; try again.</source>
      <translation>与 {provider} 的连接意外中止；请重试。</translation>
    </message>
    <message>
      <source>The list {key} is empty; name something.</source>
      <translation>列表 {key} 是空的；请至少写一项。</translation>
    </message>
    <message>
      <source>The local model stopped unexpectedly on the GPU; try again, and it will run on the CPU until Stargrove restarts.</source>
      <translation>本地模型在 GPU 上意外停止；请再试一次，在 Stargrove 重启之前它会改用 CPU 运行。</translation>
    </message>
    <message>
      <source>The local model stopped unexpectedly, perhaps for lack of memory; try again, or choose a smaller model.</source>
      <translation>本地模型意外停止，可能是内存不足；请重试，或换一个更小的模型。</translation>
    </message>
    <message>
      <source>The main key opens every space. A key that you add can be held to less.</source>
      <translation>主密钥可打开所有空间。你添加的密钥可以限制权限。</translation>
    </message>
    <message>
      <source>The marks around a block of code are not YAML; delete them.</source>
      <translation>代码块两端的标记不属于 YAML；请删除。</translation>
    </message>
    <message>
      <source>The message is empty; type something first.</source>
      <translation>消息是空的；请先输入内容。</translation>
    </message>
    <message>
      <source>The message is empty; write something first.</source>
      <translation>消息是空的；请先写点内容。</translation>
    </message>
    <message>
      <source>The message takes {tokens} tokens and the model's context holds {limit}; shorten it, or raise this session's context length.</source>
      <translation>这条消息需要 {tokens} 个词元，而模型的上下文只能容纳 {limit} 个；请缩短消息，或调高本会话的上下文长度。</translation>
    </message>
    <message>
      <source>The messages of this conversation are in a form that cannot be read.</source>
      <translation>这段对话的消息格式无法读取。</translation>
    </message>
    <message>
      <source>The middle of this step's output is left out, since it was too long.</source>
      <translation>此步骤的输出过长，中间部分已省略。</translation>
    </message>
    <message>
      <source>The model gave no answer.</source>
      <translation>模型没有给出回答。</translation>
    </message>
    <message>
      <source>The name that you gave is in use or not allowed.</source>
      <translation>你给的名称已被占用或不能使用。</translation>
    </message>
    <message>
      <source>The new key</source>
      <translation>新密钥</translation>
    </message>
    <message>
      <source>The newest backup is more than a week old; back up now.</source>
      <translation>最新的备份已超过一周；请立即备份。</translation>
    </message>
    <message>
      <source>The newest backup, {path}, cannot be restored; back up again.</source>
      <translation>最新的备份 {path} 无法恢复；请重新备份。</translation>
    </message>
    <message>
      <source>The one that is checked out</source>
      <translation>当前检出的分支</translation>
    </message>
    <message>
      <source>The only version is 1; write “version: 1”.</source>
      <translation>版本只能是 1；请写“version: 1”。</translation>
    </message>
    <message>
      <source>The path of {name} is not valid Unicode; rename it.</source>
      <translation>{name} 的路径不是有效的 Unicode；请重命名。</translation>
    </message>
    <message>
      <source>The paths that you gave could not be used. List them here.</source>
      <translation>你给的路径无法使用，请在此列出。</translation>
    </message>
    <message>
      <source>The policy cannot be read, so nothing was sent; open it and save it again.</source>
      <translation>无法读取策略，因此什么都没有发送；请打开策略并重新保存。</translation>
    </message>
    <message>
      <source>The policy has changes that are not saved.</source>
      <translation>策略有尚未保存的更改。</translation>
    </message>
    <message>
      <source>The policy is empty; give it a version and rules.</source>
      <translation>策略为空；请写上版本和规则。</translation>
    </message>
    <message>
      <source>The policy keeps this session from that program, so nothing was asked.</source>
      <translation>策略不允许该程序使用此会话，因此没有提问。</translation>
    </message>
    <message>
      <source>The policy treats the key as this type, whatever the program claims. Such a key cannot change labels or the policy, nor erase anything.</source>
      <translation>无论程序如何自称，策略都按此类型对待该密钥。这样的密钥不能更改标签或策略，也不能抹除任何内容。</translation>
    </message>
    <message>
      <source>The policy was not saved, because of line {line}: {problem}</source>
      <translation>策略未保存，问题在第 {line} 行：{problem}</translation>
    </message>
    <message>
      <source>The policy's rule {rule} keeps this from {model}; choose a local model, or change the rule or the label.</source>
      <translation>策略中的规则 {rule} 不允许把这段内容发给 {model}；请选择本地模型，或更改规则或标签。</translation>
    </message>
    <message>
      <source>The process that runs agents could not be started; resume this agent to try again.</source>
      <translation>无法启动运行智能体的进程；点“继续”可重试。</translation>
    </message>
    <message>
      <source>The process that runs agents could not be started; {path} says why.</source>
      <translation>无法启动运行智能体的进程；原因见 {path}。</translation>
    </message>
    <message>
      <source>The process that runs agents was asked to exit; resume this agent to go on.</source>
      <translation>运行智能体的进程已按要求退出；恢复此智能体即可继续。</translation>
    </message>
    <message>
      <source>The rebuilt prompt differs from the original.</source>
      <translation>重建的提示与原始内容不同。</translation>
    </message>
    <message>
      <source>The rebuilt prompt is exactly the original.</source>
      <translation>重建的提示与原始内容完全一致。</translation>
    </message>
    <message>
      <source>The receipt {id} is damaged; restore a backup to read it.</source>
      <translation>回执 {id} 已损坏；请恢复备份后再查看。</translation>
    </message>
    <message>
      <source>The region in {path} cannot be read; set it again, or delete the file.</source>
      <translation>无法读取 {path} 中的区域；请重新设置，或删除该文件。</translation>
    </message>
    <message>
      <source>The repository has no remote.</source>
      <translation>这个仓库没有远程仓库。</translation>
    </message>
    <message>
      <source>The repository is no longer at {folder}. Move it back, or discard this agent.</source>
      <translation>仓库已不在 {folder}。请把它移回去，或丢弃这个智能体。</translation>
    </message>
    <message>
      <source>The repository of {branch} is no longer at {folder}; move it back, or discard that agent.</source>
      <translation>{branch} 所在的仓库已不在 {folder}；请把它移回去，或丢弃那个智能体。</translation>
    </message>
    <message>
      <source>The rules must be a list; start each with “- id:”.</source>
      <translation>规则必须是列表；请以“- id:”开始每一条。</translation>
    </message>
    <message>
      <source>The scope names files and folders inside the repository, such as src/app. {path} is not one.</source>
      <translation>范围应是仓库内的文件和文件夹，例如 src/app。{path} 不符合。</translation>
    </message>
    <message>
      <source>The search index is out of step with {count} passages; restore a backup.</source>
      <translation>搜索索引与 {count} 个段落不一致；请恢复备份。</translation>
    </message>
    <message>
      <source>The server did not answer as {service} does; check the address, and whether the network wants you to sign in.</source>
      <translation>服务器的应答不像来自 {service}，请检查地址，以及当前网络是否需要先登录。</translation>
    </message>
    <message>
      <source>The server ended as it started; try again.</source>
      <translation>服务刚启动就中止了；请重试。</translation>
    </message>
    <message>
      <source>The server for other programs has ended; start it again.</source>
      <translation>为其他程序提供的服务已中止；请重新启动。</translation>
    </message>
    <message>
      <source>The session's most central sentences.</source>
      <translation>取自会话中最核心的句子。</translation>
    </message>
    <message>
      <source>The settings in {path} cannot be read; correct the file, or delete it.</source>
      <translation>无法读取 {path} 中的设置；请改正或删除该文件。</translation>
    </message>
    <message>
      <source>The signature is valid, and no receipt of this subject is altered or missing.</source>
      <translation>签名有效，且这个主题的回执没有被改动或缺失。</translation>
    </message>
    <message>
      <source>The skill has no file {name}; use one that it lists.</source>
      <translation>这个技能没有文件 {name}，请使用它列出的文件。</translation>
    </message>
    <message>
      <source>The sky is clear</source>
      <translation>星空还是一片空白</translation>
    </message>
    <message>
      <source>The space {space} is pinned to the region {region}, and this installation is set to another. Nothing in it was changed.</source>
      <translation>空间 {space} 已固定在区域 {region}，而本机设置的是另一个区域。空间中的内容没有任何改动。</translation>
    </message>
    <message>
      <source>The space {space} is pinned to the region {region}; open it on an installation there, or change this one's with `stargrove policy installation`.</source>
      <translation>空间 {space} 已固定在区域 {region}；请在该区域的电脑上打开，或用 `stargrove policy installation` 更改本机的区域。</translation>
    </message>
    <message>
      <source>The space {space} is pinned to the region {region}; use a server there.</source>
      <translation>空间 {space} 已固定在区域 {region}；请使用该区域的服务。</translation>
    </message>
    <message>
      <source>The step was stopped, since its allowance was spent.</source>
      <translation>额度已用完，此步骤已停止。</translation>
    </message>
    <message>
      <source>The step was stopped, since its time was up.</source>
      <translation>时间已到，此步骤已停止。</translation>
    </message>
    <message>
      <source>The subjects that it came from</source>
      <translation>它原来所属的主题</translation>
    </message>
    <message>
      <source>The sync stopped unexpectedly; sync again to go on from here.</source>
      <translation>同步意外中止，再次同步即可从这里继续。</translation>
    </message>
    <message>
      <source>The text is gone from Stargrove's file, its search index and the model's cache.</source>
      <translation>这些文字已从 Stargrove 的数据文件、搜索索引和模型缓存中清除。</translation>
    </message>
    <message>
      <source>The top of {file} is not valid YAML; put quotes around any value with a colon in it.</source>
      <translation>{file} 的开头不是有效的 YAML，请给含冒号的值加上引号。</translation>
    </message>
    <message>
      <source>The trash is empty.</source>
      <translation>回收站是空的。</translation>
    </message>
    <message>
      <source>The user halted {name}, so only the user can run it.</source>
      <translation>{name} 是用户叫停的，只有用户才能再运行它。</translation>
    </message>
    <message>
      <source>The user has not allowed the command {command}; choose from these, or give none: {allowed}</source>
      <translation>用户没有允许命令 {command}；请从以下命令中选择，或不指定：{allowed}</translation>
    </message>
    <message>
      <source>The whole history</source>
      <translation>全部历史</translation>
    </message>
    <message>
      <source>The worktree {folder} belongs to no agent; take what you need from it, and delete it.</source>
      <translation>工作树 {folder} 不属于任何智能体；请取走需要的内容，然后删除它。</translation>
    </message>
    <message>
      <source>The worktree {folder} could not be written: {reason}</source>
      <translation>无法写入工作树 {folder}：{reason}</translation>
    </message>
    <message>
      <source>Their commits stay in your repository, on {branches}.</source>
      <translation>它们的提交仍留在你的仓库里，位于 {branches}。</translation>
    </message>
    <message>
      <source>Theme</source>
      <translation>外观</translation>
    </message>
    <message>
      <source>There are no bookmarks yet. Choose ⋯ under a message to make one.</source>
      <translation>还没有书签。点击消息下方的 ⋯ 即可添加。</translation>
    </message>
    <message>
      <source>There are no models yet</source>
      <translation>还没有模型</translation>
    </message>
    <message>
      <source>There are no rules yet.</source>
      <translation>还没有规则。</translation>
    </message>
    <message>
      <source>There are no subjects yet. A conversation starts one.</source>
      <translation>还没有主题。开始一段对话就会有一个。</translation>
    </message>
    <message>
      <source>There is a key named {name} already; choose another.</source>
      <translation>已有名为 {name} 的密钥；请换一个名称。</translation>
    </message>
    <message>
      <source>There is a subject {name} already; choose another name, or move the trees there.</source>
      <translation>已经有名为 {name} 的主题；请换一个名称，或把这些树移过去。</translation>
    </message>
    <message>
      <source>There is no action {name}; choose deny or redact.</source>
      <translation>没有 {name} 这种动作；请选择 deny 或 redact。</translation>
    </message>
    <message>
      <source>There is no agent {name}; check the list of agents.</source>
      <translation>没有名为 {name} 的智能体；请查看智能体列表。</translation>
    </message>
    <message>
      <source>There is no backend {name}; choose one of {names}.</source>
      <translation>没有名为 {name} 的后端；请从 {names} 中选择。</translation>
    </message>
    <message>
      <source>There is no backup yet.</source>
      <translation>还没有备份。</translation>
    </message>
    <message>
      <source>There is no backup yet; one is made after ten minutes of use.</source>
      <translation>还没有备份；使用十分钟后会自动备份。</translation>
    </message>
    <message>
      <source>There is no backup {name} that can be read; check the list.</source>
      <translation>没有可读取的备份 {name}；请查看列表。</translation>
    </message>
    <message>
      <source>There is no compile job {id}; check the id.</source>
      <translation>没有整理任务 {id}；请检查 ID。</translation>
    </message>
    <message>
      <source>There is no connector {id}; check the list of them.</source>
      <translation>没有连接器 {id}，请查看连接器列表。</translation>
    </message>
    <message>
      <source>There is no data in {folder} yet.</source>
      <translation>{folder} 中还没有数据。</translation>
    </message>
    <message>
      <source>There is no embedder yet; get one from the model library.</source>
      <translation>还没有嵌入模型；请到模型库获取。</translation>
    </message>
    <message>
      <source>There is no episode {id}; check the id.</source>
      <translation>没有记录 {id}；请检查编号。</translation>
    </message>
    <message>
      <source>There is no folder at {folder}.</source>
      <translation>文件夹 {folder} 不存在。</translation>
    </message>
    <message>
      <source>There is no folder {folder}; make it, or choose another.</source>
      <translation>文件夹 {folder} 不存在；请创建它，或另选一个。</translation>
    </message>
    <message>
      <source>There is no good backup; name a backup file, or start afresh.</source>
      <translation>没有完好的备份；请指定一个备份文件，或从头开始。</translation>
    </message>
    <message>
      <source>There is no import {id}; check the id in the list of imports.</source>
      <translation>没有导入记录 {id}；请在导入列表中核对 ID。</translation>
    </message>
    <message>
      <source>There is no insight {id} in an inbox; it may have been sent.</source>
      <translation>收件箱里没有心得 {id}，它可能已经发送。</translation>
    </message>
    <message>
      <source>There is no key for {provider}; enter one under Providers, or set {variable}.</source>
      <translation>没有 {provider} 的密钥；请在“服务商”中输入，或设置 {variable}。</translation>
    </message>
    <message>
      <source>There is no key named {name}; check the list of them.</source>
      <translation>没有名为 {name} 的密钥；请查看密钥列表。</translation>
    </message>
    <message>
      <source>There is no keyring here, so the key for {provider} cannot reach the process that runs agents; set up a keyring, or choose another model.</source>
      <translation>这里没有密钥环，{provider} 的密钥无法交给运行智能体的进程；请设置密钥环，或换一个模型。</translation>
    </message>
    <message>
      <source>There is no keyring here, so the key for {provider} cannot reach the process that runs agents; set {variable} and start Stargrove again.</source>
      <translation>这里没有密钥环，{provider} 的密钥无法交给运行智能体的进程；请设置 {variable}，然后重新启动 Stargrove。</translation>
    </message>
    <message>
      <source>There is no kind {name}; choose one of {names}.</source>
      <translation>没有类型 {name}；请从 {names} 中选择。</translation>
    </message>
    <message>
      <source>There is no linked folder {id}; check the list of them.</source>
      <translation>没有关联文件夹 {id}；请查看列表。</translation>
    </message>
    <message>
      <source>There is no local model {name}; check the list of models.</source>
      <translation>没有名为 {name} 的本地模型；请查看模型列表。</translation>
    </message>
    <message>
      <source>There is no memory {id}; check the id.</source>
      <translation>没有记忆 {id}；请检查编号。</translation>
    </message>
    <message>
      <source>There is no message {id}; check the id.</source>
      <translation>没有消息 {id}；请检查编号。</translation>
    </message>
    <message>
      <source>There is no message, document or memory {id}; check the id.</source>
      <translation>没有 {id} 这条消息、文档或记忆；请检查 ID。</translation>
    </message>
    <message>
      <source>There is no model to answer with yet; get one from the model library, or run `stargrove models get starter`.</source>
      <translation>还没有可以回答的模型；请到模型库获取，或运行 `stargrove models get starter`。</translation>
    </message>
    <message>
      <source>There is no model {name}; give a local model's name, or PROVIDER/MODEL.</source>
      <translation>没有模型 {name}；请给出本地模型的名称，或“服务商/模型”。</translation>
    </message>
    <message>
      <source>There is no other session to send this to; choose one.</source>
      <translation>没有可以接收的其他会话，请选择一个。</translation>
    </message>
    <message>
      <source>There is no output.</source>
      <translation>没有输出。</translation>
    </message>
    <message>
      <source>There is no policy {id}; check the hash.</source>
      <translation>没有策略 {id}；请检查哈希值。</translation>
    </message>
    <message>
      <source>There is no profile {name}; check the list of them.</source>
      <translation>没有名为 {name} 的预设，请查看预设列表。</translation>
    </message>
    <message>
      <source>There is no provider {name}; check the list of them.</source>
      <translation>没有服务商 {name}；请查看服务商列表。</translation>
    </message>
    <message>
      <source>There is no receipt {id}; check the id.</source>
      <translation>没有回执 {id}；请检查编号。</translation>
    </message>
    <message>
      <source>There is no relation {id}; check the id.</source>
      <translation>没有关联 {id}，请检查编号。</translation>
    </message>
    <message>
      <source>There is no room for temporary files; free some space on the system's disk and try again.</source>
      <translation>没有空间存放临时文件；请清理系统盘后重试。</translation>
    </message>
    <message>
      <source>There is no room in the temporary folder to open {name}; free some disk space, or unpack the export and choose the folder.</source>
      <translation>临时文件夹空间不足，无法打开 {name}；请释放磁盘空间，或解压后选择该文件夹。</translation>
    </message>
    <message>
      <source>There is no sandbox here: it needs macOS, or Linux with bubblewrap and socat. It edits only inside its worktree, but the commands that you allow run with all your rights.</source>
      <translation>这里没有沙箱：沙箱需要 macOS，或装有 bubblewrap 和 socat 的 Linux。它只在自己的工作树内编辑，但你允许的命令会以你的全部权限运行。</translation>
    </message>
    <message>
      <source>There is no sandbox here: it needs macOS, or Linux with bubblewrap. It edits only inside its worktree, but the commands that you allow run with all your rights.</source>
      <translation>这里没有沙箱：沙箱需要 macOS，或装有 bubblewrap 的 Linux。它只在自己的工作树内编辑，但你允许的命令会以你的全部权限运行。</translation>
    </message>
    <message>
      <source>There is no sandbox, and it can read and edit any of your files, outside its worktree too. The commands that you allow run with all your rights.</source>
      <translation>没有沙箱，它可以读取和编辑你的任何文件，包括工作树之外的。你允许的命令会以你的全部权限运行。</translation>
    </message>
    <message>
      <source>There is no sandbox. It reads and edits only inside its worktree, but the commands that you allow run with all your rights.</source>
      <translation>没有沙箱。它只在自己的工作树内读取和编辑，但你允许的命令会以你的全部权限运行。</translation>
    </message>
    <message>
      <source>There is no sandbox. It reads and edits only inside its worktree, but the commands that you allow, and any OpenCode plugins in the repository, run with all your rights.</source>
      <translation>没有沙箱。它只在自己的工作树里读写，但你允许的命令和仓库里的 OpenCode 插件都以你的全部权限运行。</translation>
    </message>
    <message>
      <source>There is no service {name}; choose one of {names}.</source>
      <translation>没有服务 {name}；请从 {names} 中选择。</translation>
    </message>
    <message>
      <source>There is no session {id}; check the id in the list of sessions.</source>
      <translation>没有会话 {id}；请在会话列表中核对编号。</translation>
    </message>
    <message>
      <source>There is no signal {name}; choose one of {names}.</source>
      <translation>没有名为 {name} 的信号；请从 {names} 中选择。</translation>
    </message>
    <message>
      <source>There is no skill {name}; check the list of them.</source>
      <translation>没有名为 {name} 的技能，请查看技能列表。</translation>
    </message>
    <message>
      <source>There is no star, message or document {id}; check the id.</source>
      <translation>没有编号为 {id} 的星、消息或文档，请检查编号。</translation>
    </message>
    <message>
      <source>There is no step {name}; choose one of {names}.</source>
      <translation>没有名为 {name} 的步骤；请从 {names} 中选择。</translation>
    </message>
    <message>
      <source>There is no subject {name}; check its spelling.</source>
      <translation>没有名为 {name} 的主题；请检查拼写。</translation>
    </message>
    <message>
      <source>There is nothing here.</source>
      <translation>这里没有内容。</translation>
    </message>
    <message>
      <source>There is nothing new to import.</source>
      <translation>没有新内容可导入。</translation>
    </message>
    <message>
      <source>There is nothing new.</source>
      <translation>没有新内容。</translation>
    </message>
    <message>
      <source>These look private. The policy goes only by labels that you promote, which also hold for the memories, digests and summaries made from the text.</source>
      <translation>这些内容看起来涉及隐私。策略只依据你采纳的标签；由这段文本得出的记忆、概要和摘要也会继承这些标签。</translation>
    </message>
    <message>
      <source>They can go on without the window, within their caps, which leave {amount} to spend. Paused agents keep their work until you resume them.</source>
      <translation>关闭窗口后它们可以在上限内继续运行，还可花费 {amount}。暂停的智能体会保留成果，直到你让它们继续。</translation>
    </message>
    <message>
      <source>They have to pause for this. Their work is kept, and you can resume them.</source>
      <translation>此操作需要它们先暂停。成果会保留，之后可以继续。</translation>
    </message>
    <message>
      <source>They part after: {text}</source>
      <translation>分叉点：{text}</translation>
    </message>
    <message>
      <source>They share no message.</source>
      <translation>两者没有共同的消息。</translation>
    </message>
    <message>
      <source>Thinking</source>
      <translation>深度思考</translation>
    </message>
    <message>
      <source>Thinking along</source>
      <translation>一起思考</translation>
    </message>
    <message>
      <source>Thinking…</source>
      <translation>正在思考…</translation>
    </message>
    <message>
      <source>Third-party licences</source>
      <translation>第三方许可证</translation>
    </message>
    <message>
      <source>This address is my own machine</source>
      <translation>这个地址是我自己的机器</translation>
    </message>
    <message>
      <source>This answer broke off.</source>
      <translation>这条回答中途断开了。</translation>
    </message>
    <message>
      <source>This answer was interrupted.</source>
      <translation>这条回答被中断了。</translation>
    </message>
    <message>
      <source>This cannot be undone. Titles and search entries that were made from it go too. All backups, of every space, are replaced by one fresh backup.</source>
      <translation>此操作无法撤销。由它生成的标题和搜索条目也会一并抹除。所有空间的全部备份将被一份新备份取代。</translation>
    </message>
    <message>
      <source>This computer has no keyring, so the key is kept only until you quit.</source>
      <translation>这台电脑没有密钥环，密钥只保留到退出为止。</translation>
    </message>
    <message>
      <source>This computer has no keyring, so the token is kept until you quit.</source>
      <translation>这台电脑没有密钥环，令牌只保留到退出为止。</translation>
    </message>
    <message>
      <source>This computer is in {region}</source>
      <translation>这台电脑在 {region}</translation>
    </message>
    <message>
      <source>This computer's processor lacks AVX2, which local models need; add a provider in the model library to chat with a remote model.</source>
      <translation>这台电脑的处理器不支持本地模型所需的 AVX2；请在模型库中添加服务商，改用远程模型对话。</translation>
    </message>
    <message>
      <source>This connector was synced, undone or removed elsewhere meanwhile; look at the list, and sync again if need be.</source>
      <translation>该连接器刚在别处被同步、撤销或移除，请查看列表，必要时重新同步。</translation>
    </message>
    <message>
      <source>This conversation holds more than {limit} MB of text.</source>
      <translation>这段对话的文本超过 {limit} MB。</translation>
    </message>
    <message>
      <source>This folder is set by {variable} or by the program that started Stargrove; change it there.</source>
      <translation>此文件夹由 {variable} 或启动 Stargrove 的程序指定；请在那里更改。</translation>
    </message>
    <message>
      <source>This import is being undone; wait for that, and start it again.</source>
      <translation>这次导入正在撤销；请等撤销完成后重新开始。</translation>
    </message>
    <message>
      <source>This installation is not in the region {region}, so it could no longer open this space; change its region first.</source>
      <translation>本机不在区域 {region}，固定后将无法再打开这个空间；请先更改本机的区域。</translation>
    </message>
    <message>
      <source>This installation's region</source>
      <translation>本机的区域</translation>
    </message>
    <message>
      <source>This is a binary file, so its contents are not shown.</source>
      <translation>这是二进制文件，因此不显示内容。</translation>
    </message>
    <message>
      <source>This is a repository inside the repository.</source>
      <translation>这是嵌套在仓库中的另一个仓库。</translation>
    </message>
    <message>
      <source>This is a symbolic link.</source>
      <translation>这是符号链接。</translation>
    </message>
    <message>
      <source>This is not valid YAML ({reason}); check the indentation, brackets and quotes.</source>
      <translation>这不是有效的 YAML（{reason}）；请检查缩进、括号和引号。</translation>
    </message>
    <message>
      <source>This line holds a character that is not text; retype it.</source>
      <translation>这一行含有非文本字符；请重新输入。</translation>
    </message>
    <message>
      <source>This mail message is damaged; export it again.</source>
      <translation>这封邮件已损坏；请重新导出。</translation>
    </message>
    <message>
      <source>This message was erased.</source>
      <translation>这条消息已被抹除。</translation>
    </message>
    <message>
      <source>This model gives no vector for a text; choose an embedder.</source>
      <translation>这个模型无法为文本生成向量；请选择嵌入模型。</translation>
    </message>
    <message>
      <source>This model runs on this computer and is free. It stops after {time}.</source>
      <translation>此模型在本机运行，不产生费用。用时达到 {time} 即停止。</translation>
    </message>
    <message>
      <source>This model's chat template failed ({reason}); choose another model.</source>
      <translation>这个模型的对话模板出错（{reason}）；请换一个模型。</translation>
    </message>
    <message>
      <source>This policy is too long or too deeply nested; simplify it.</source>
      <translation>这份策略太长或嵌套太深；请简化。</translation>
    </message>
    <message>
      <source>This prompt held text that is gone: it was erased, or its file has changed.</source>
      <translation>这条提示词中有文字已不存在：它已被抹除，或所在文件已更改。</translation>
    </message>
    <message>
      <source>This receipt has been altered.</source>
      <translation>这张回执被改动过。</translation>
    </message>
    <message>
      <source>This receipt is intact, but another of this subject is altered or missing.</source>
      <translation>这张回执完好，但这个主题的另一张回执被改动或缺失。</translation>
    </message>
    <message>
      <source>This record is not a conversation, or has lost its messages.</source>
      <translation>这条记录不是对话，或已丢失其中的消息。</translation>
    </message>
    <message>
      <source>This repository already has an agent named {name}; choose another name, or merge or discard that one.</source>
      <translation>这个仓库已有名为 {name} 的智能体；请换一个名字，或先合并或丢弃那一个。</translation>
    </message>
    <message>
      <source>This rule has no condition; add one under “when”.</source>
      <translation>这条规则没有条件；请在“when”下添加。</translation>
    </message>
    <message>
      <source>This session</source>
      <translation>当前会话</translation>
    </message>
    <message>
      <source>This session has no message {id}; check the id in its conversation.</source>
      <translation>这个会话中没有消息 {id}；请在对话中核对编号。</translation>
    </message>
    <message>
      <source>This session is in the archive.</source>
      <translation>这个会话已归档。</translation>
    </message>
    <message>
      <source>This session is in the trash.</source>
      <translation>这个会话在回收站中。</translation>
    </message>
    <message>
      <source>This session is in the trash; restore it to go on talking.</source>
      <translation>这个会话在回收站中；恢复后才能继续对话。</translation>
    </message>
    <message>
      <source>This session is still being answered; wait for the answer, or stop it.</source>
      <translation>这个会话还在回答中；请等待回答结束，或将其停止。</translation>
    </message>
    <message>
      <source>This session's model belongs to another program; choose another.</source>
      <translation>这个会话的模型属于另一个程序，请另选模型。</translation>
    </message>
    <message>
      <source>This space is pinned to another region, so nothing was sent; use it there.</source>
      <translation>这个空间已固定在另一个区域，因此什么都没有发送；请在那里使用。</translation>
    </message>
    <message>
      <source>This space is pinned to {region} and would no longer open; unpin it first.</source>
      <translation>这个空间已固定在 {region}，更改后将无法打开；请先取消固定。</translation>
    </message>
    <message>
      <source>This space's region</source>
      <translation>这个空间的区域</translation>
    </message>
    <message>
      <source>This subject is local only and the embedder is remote; choose a local embedder.</source>
      <translation>这个主题仅限本地，而嵌入模型是远程的；请选择本地嵌入模型。</translation>
    </message>
    <message>
      <source>This takes out: {counts}.</source>
      <translation>将移除：{counts}。</translation>
    </message>
    <message>
      <source>This text is gone: it was erased, or its file has changed.</source>
      <translation>这段文字已不存在：它已被抹除，或所在文件已更改。</translation>
    </message>
    <message>
      <source>This version of {program} lacks an option that Stargrove needs; update it with `{command}`.</source>
      <translation>这个版本的 {program} 缺少 Stargrove 需要的选项；请用 `{command}` 更新。</translation>
    </message>
    <message>
      <source>This would be added:</source>
      <translation>将添加：</translation>
    </message>
    <message>
      <source>Threads</source>
      <translation>工单</translation>
    </message>
    <message>
      <source>Through OpenRouter</source>
      <translation>经由 OpenRouter</translation>
    </message>
    <message>
      <source>Tidied. Undo puts every star back.</source>
      <translation>已整理。撤销可让每颗星回到原位。</translation>
    </message>
    <message>
      <source>Tidy</source>
      <translation>整理</translation>
    </message>
    <message>
      <source>Tidy, moving placed stars too</source>
      <translation>整理（包括手动放置的星）</translation>
    </message>
    <message>
      <source>Time</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>Time (minutes)</source>
      <translation>时间（分钟）</translation>
    </message>
    <message>
      <source>Timeline</source>
      <translation>时间线</translation>
    </message>
    <message>
      <source>Title</source>
      <translation>标题</translation>
    </message>
    <message>
      <source>To keep a whole subject on this computer, make it local only under Subjects.</source>
      <translation>要把整个主题留在这台电脑上，请在“主题”中将它设为仅限本地。</translation>
    </message>
    <message>
      <source>To watch</source>
      <translation>需关注</translation>
    </message>
    <message>
      <source>Today it would also recall: {text}</source>
      <translation>今天还会回忆起：{text}</translation>
    </message>
    <message>
      <source>Today it would not recall: {text}</source>
      <translation>今天不会再回忆：{text}</translation>
    </message>
    <message>
      <source>Today it would recall the same.</source>
      <translation>今天会回忆起同样的内容。</translation>
    </message>
    <message>
      <source>Token</source>
      <translation>令牌</translation>
    </message>
    <message>
      <source>Tokens a month for providers</source>
      <translation>每月发给服务商的词元上限</translation>
    </message>
    <message>
      <source>Tokens in the context, and what this session has cost</source>
      <translation>上下文中的词元数，以及这个会话的费用</translation>
    </message>
    <message>
      <source>Too big here; download anyway</source>
      <translation>本机内存不足，仍要下载</translation>
    </message>
    <message>
      <source>Too close to another star</source>
      <translation>离另一颗星太近</translation>
    </message>
    <message>
      <source>Too many iterations failed in a row.</source>
      <translation>连续失败的轮数过多。</translation>
    </message>
    <message>
      <source>Tool call</source>
      <translation>工具调用</translation>
    </message>
    <message>
      <source>Tool result</source>
      <translation>工具结果</translation>
    </message>
    <message>
      <source>Tools</source>
      <translation>工具</translation>
    </message>
    <message>
      <source>Trash</source>
      <translation>回收站</translation>
    </message>
    <message>
      <source>Trees</source>
      <translation>树</translation>
    </message>
    <message>
      <source>Try again</source>
      <translation>重试</translation>
    </message>
    <message>
      <source>Turn failed</source>
      <translation>本轮失败</translation>
    </message>
    <message>
      <source>Turn started</source>
      <translation>本轮开始</translation>
    </message>
    <message>
      <source>Turn stopped</source>
      <translation>本轮已停止</translation>
    </message>
    <message>
      <source>Turn {number} of {count}</source>
      <translation>第 {number} 轮，共 {count} 轮</translation>
    </message>
    <message>
      <source>Turns</source>
      <translation>轮数</translation>
    </message>
    <message>
      <source>Turns between splits</source>
      <translation>两次拆分间隔的轮数</translation>
    </message>
    <message>
      <source>Turns: {count}</source>
      <translation>轮数：{count}</translation>
    </message>
    <message>
      <source>Two rules are named {id}; rename one.</source>
      <translation>有两条规则都叫 {id}；请给其中一条改名。</translation>
    </message>
    <message>
      <source>Two tools have the same name; rename one.</source>
      <translation>有两个工具同名，请重命名其中一个。</translation>
    </message>
    <message>
      <source>Type a command or a session's title</source>
      <translation>输入命令或会话标题</translation>
    </message>
    <message>
      <source>Type to search everything that was said.</source>
      <translation>输入文字，搜索说过的所有内容。</translation>
    </message>
    <message>
      <source>US$ a step</source>
      <translation>每步费用（美元）</translation>
    </message>
    <message>
      <source>US$ an iteration</source>
      <translation>每轮费用（美元）</translation>
    </message>
    <message>
      <source>Unanswered</source>
      <translation>未响应</translation>
    </message>
    <message>
      <source>Undo</source>
      <translation>撤销</translation>
    </message>
    <message>
      <source>Undo the import</source>
      <translation>撤销导入</translation>
    </message>
    <message>
      <source>Undo this import?</source>
      <translation>撤销这次导入？</translation>
    </message>
    <message>
      <source>Undo this import…</source>
      <translation>撤销这次导入…</translation>
    </message>
    <message>
      <source>Undo: {action}</source>
      <translation>撤销：{action}</translation>
    </message>
    <message>
      <source>Undoing stopped unexpectedly; undo the import again.</source>
      <translation>撤销意外中止；请再次撤销这次导入。</translation>
    </message>
    <message>
      <source>Undoing…</source>
      <translation>正在撤销…</translation>
    </message>
    <message>
      <source>Unknown (≈{amount})</source>
      <translation>未知（≈{amount}）</translation>
    </message>
    <message>
      <source>Unlink and keep them</source>
      <translation>取消关联并保留</translation>
    </message>
    <message>
      <source>Unlink and remove them</source>
      <translation>取消关联并移除</translation>
    </message>
    <message>
      <source>Unlink {name}? Its files are not touched. Its documents can stay in {subject} as they are now, or be removed from Stargrove.</source>
      <translation>要取消关联 {name} 吗？其中的文件不受影响。它的文档可以按现状留在 {subject} 中，也可以从 Stargrove 中移除。</translation>
    </message>
    <message>
      <source>Unlink…</source>
      <translation>取消关联…</translation>
    </message>
    <message>
      <source>Unload an idle model after</source>
      <translation>模型闲置多久后卸载</translation>
    </message>
    <message>
      <source>Unpin</source>
      <translation>取消置顶</translation>
    </message>
    <message>
      <source>Untitled</source>
      <translation>无标题</translation>
    </message>
    <message>
      <source>Up to date</source>
      <translation>已是最新</translation>
    </message>
    <message>
      <source>Update</source>
      <translation>更新</translation>
    </message>
    <message>
      <source>Use a GGUF file, or a model from LM Studio, Ollama or Hugging Face.</source>
      <translation>使用 GGUF 文件，或 LM Studio、Ollama、Hugging Face 已下载的模型。</translation>
    </message>
    <message>
      <source>Use a GGUF file…</source>
      <translation>使用 GGUF 文件…</translation>
    </message>
    <message>
      <source>Use a skill</source>
      <translation>使用技能</translation>
    </message>
    <message>
      <source>Use it</source>
      <translation>使用</translation>
    </message>
    <message>
      <source>Use the default</source>
      <translation>使用默认</translation>
    </message>
    <message>
      <source>Use the default folder</source>
      <translation>使用默认文件夹</translation>
    </message>
    <message>
      <source>Use this model</source>
      <translation>使用这个模型</translation>
    </message>
    <message>
      <source>Usually left empty</source>
      <translation>通常留空</translation>
    </message>
    <message>
      <source>Verify</source>
      <translation>验证</translation>
    </message>
    <message>
      <source>Verifying…</source>
      <translation>正在校验…</translation>
    </message>
    <message>
      <source>Version {version}</source>
      <translation>版本 {version}</translation>
    </message>
    <message>
      <source>Wait for my approval before</source>
      <translation>这些步骤开始前等我批准</translation>
    </message>
    <message>
      <source>Waiting for approval</source>
      <translation>等待批准</translation>
    </message>
    <message>
      <source>Waiting for children</source>
      <translation>等待子智能体</translation>
    </message>
    <message>
      <source>Waiting for review</source>
      <translation>等待审阅</translation>
    </message>
    <message>
      <source>Waiting for the model…</source>
      <translation>正在等待模型…</translation>
    </message>
    <message>
      <source>Waiting for the rate limit…</source>
      <translation>正在等待限流解除…</translation>
    </message>
    <message>
      <source>Waiting to be read</source>
      <translation>等待读取</translation>
    </message>
    <message>
      <source>Waiting {seconds} s for the rate limit…</source>
      <translation>已达速率限制，等待 {seconds} 秒…</translation>
    </message>
    <message>
      <source>Welcome to Stargrove</source>
      <translation>欢迎使用 Stargrove</translation>
    </message>
    <message>
      <source>What a remote model's provider has kept</source>
      <translation>远程模型的服务商保留的内容</translation>
    </message>
    <message>
      <source>What came so far stays. Importing again adds the rest.</source>
      <translation>已导入的内容会保留。再次导入会补上其余部分。</translation>
    </message>
    <message>
      <source>What is in {subject} can then go to a remote model, also in the background.</source>
      <translation>此后 {subject} 中的内容可能会发给远程模型，包括在后台发送。</translation>
    </message>
    <message>
      <source>What is it about?</source>
      <translation>这个主题是关于什么的？</translation>
    </message>
    <message>
      <source>What is said here</source>
      <translation>这里说的话</translation>
    </message>
    <message>
      <source>What should be remembered?</source>
      <translation>要记住什么？</translation>
    </message>
    <message>
      <source>What should be true when it is done?</source>
      <translation>完成时应达到什么状态？</translation>
    </message>
    <message>
      <source>What should it be called?</source>
      <translation>给它起个什么名字？</translation>
    </message>
    <message>
      <source>What should it do now?</source>
      <translation>接下来要它做什么？</translation>
    </message>
    <message>
      <source>What should it do?</source>
      <translation>要它做什么？</translation>
    </message>
    <message>
      <source>What should the agent do?</source>
      <translation>要智能体做什么？</translation>
    </message>
    <message>
      <source>What the model saw</source>
      <translation>模型看到了什么</translation>
    </message>
    <message>
      <source>What this receipt asked for was erased, so it cannot be asked again.</source>
      <translation>这份回执的请求已被抹除，因此无法再次请求。</translation>
    </message>
    <message>
      <source>What this session is for</source>
      <translation>这个会话的用途</translation>
    </message>
    <message>
      <source>What to paste</source>
      <translation>要粘贴的内容</translation>
    </message>
    <message>
      <source>What was done, or what is left to do</source>
      <translation>做了什么，或还有什么要做</translation>
    </message>
    <message>
      <source>What was skipped, and why</source>
      <translation>跳过的内容及原因</translation>
    </message>
    <message>
      <source>What would be stored</source>
      <translation>将要保存的内容</translation>
    </message>
    <message>
      <source>What you archive leaves the map, and can still be recalled.</source>
      <translation>归档的内容会离开星图，但仍可被回忆。</translation>
    </message>
    <message>
      <source>What you have now is kept as a backup, so you can come back to it.</source>
      <translation>现有内容会保留为一份备份，随时可以恢复回来。</translation>
    </message>
    <message>
      <source>What you say about yourself will be remembered here.</source>
      <translation>你谈到自己的事会记在这里。</translation>
    </message>
    <message>
      <source>Whatever you choose, the damaged file is kept, in the data folder's backups.</source>
      <translation>无论如何选择，损坏的文件都会保留在数据文件夹的备份中。</translation>
    </message>
    <message>
      <source>When</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>Where</source>
      <translation>范围</translation>
    </message>
    <message>
      <source>Where Hugging Face is blocked, give a mirror, such as https://hf-mirror.com.</source>
      <translation>如果无法访问 Hugging Face，请填写镜像地址，例如 https://hf-mirror.com。</translation>
    </message>
    <message>
      <source>Where it started</source>
      <translation>查看来源会话</translation>
    </message>
    <message>
      <source>Where was I?</source>
      <translation>上次想到哪儿了？</translation>
    </message>
    <message>
      <source>Which repository should it work in?</source>
      <translation>要它在哪个仓库中工作？</translation>
    </message>
    <message>
      <source>Which sessions</source>
      <translation>显示哪些会话</translation>
    </message>
    <message>
      <source>Widen or narrow</source>
      <translation>展开或收起</translation>
    </message>
    <message>
      <source>Widen or narrow the conversation</source>
      <translation>展开或收起对话</translation>
    </message>
    <message>
      <source>With all its children, it stops at {amount} or after {time}.</source>
      <translation>连同所有子智能体，花费达到 {amount} 或用时达到 {time} 即停止。</translation>
    </message>
    <message>
      <source>With it, you can type /stargrove and a directive in Claude Code, or $stargrove in Codex. They fill in the same form, and ask you before anything starts.</source>
      <translation>安装后，可在 Claude Code 中输入 /stargrove（在 Codex 中输入 $stargrove）加一句指令。它们会填写同样的表单，并在启动前先征求你的同意。</translation>
    </message>
    <message>
      <source>With no completion check, it will end waiting for your review.</source>
      <translation>没有完成检查，它结束时会等待你审阅。</translation>
    </message>
    <message>
      <source>With no rules, labels keep nothing back.</source>
      <translation>没有规则时，标签不会拦下任何内容。</translation>
    </message>
    <message>
      <source>With suggestions promoted: {count} more</source>
      <translation>若采纳建议：再多 {count} 段</translation>
    </message>
    <message>
      <source>Working</source>
      <translation>工作中</translation>
    </message>
    <message>
      <source>Working: {count} · Spent in all: {amount}</source>
      <translation>{count} 个在工作 · 共花费 {amount}</translation>
    </message>
    <message>
      <source>Worktree</source>
      <translation>工作树</translation>
    </message>
    <message>
      <source>Write as a note</source>
      <translation>记为笔记</translation>
    </message>
    <message>
      <source>Write it now</source>
      <translation>立即生成</translation>
    </message>
    <message>
      <source>Write several names as a list, such as [pii, secret].</source>
      <translation>多个名称请写成列表，例如 [pii, secret]。</translation>
    </message>
    <message>
      <source>Write this as “{key}: …”, with a space.</source>
      <translation>请写成“{key}: …”，冒号后要有空格。</translation>
    </message>
    <message>
      <source>Writing digests…</source>
      <translation>正在写概要…</translation>
    </message>
    <message>
      <source>Writing the brief…</source>
      <translation>正在生成简报…</translation>
    </message>
    <message>
      <source>Written by {model}.</source>
      <translation>由 {model} 撰写。</translation>
    </message>
    <message>
      <source>YAML does not allow a tab here; use spaces.</source>
      <translation>YAML 在这里不允许制表符；请改用空格。</translation>
    </message>
    <message>
      <source>YAML does not read “{sign}” (U+{code}) as punctuation or a space; retype it on an English keyboard.</source>
      <translation>YAML 不把“{sign}”（U+{code}）当作标点或空格；请切换到英文输入法重新输入。</translation>
    </message>
    <message>
      <source>You</source>
      <translation>你</translation>
    </message>
    <message>
      <source>You added this memory yourself.</source>
      <translation>这条记忆是你自己添加的。</translation>
    </message>
    <message>
      <source>You can search it now. Digests and search by meaning follow, newest first.</source>
      <translation>现在就可以搜索。概要和语义搜索将从最新的内容开始陆续就绪。</translation>
    </message>
    <message>
      <source>You have no child named {name}; list your children.</source>
      <translation>你没有名为 {name} 的子智能体；请列出你的子智能体。</translation>
    </message>
    <message>
      <source>You have no parent; the user reads what you say when a step ends.</source>
      <translation>你没有父智能体；步骤结束时，用户会读到你说的话。</translation>
    </message>
    <message>
      <source>You have written in {count} more since. Those stay whole, unless you delete them too, with all that you wrote there.</source>
      <translation>此后你在另外 {count} 项中写过内容。它们会完整保留，除非你选择连同所写的内容一并删除。</translation>
    </message>
    <message>
      <source>You may leave this empty.</source>
      <translation>可以不填。</translation>
    </message>
    <message>
      <source>You stopped this answer.</source>
      <translation>你停止了这条回答。</translation>
    </message>
    <message>
      <source>Your Stargrove file is damaged or missing</source>
      <translation>Stargrove 文件已损坏或丢失</translation>
    </message>
    <message>
      <source>Your data folder, {folder}, is not there; connect its disk and try again.</source>
      <translation>找不到数据文件夹 {folder}；请连接它所在的磁盘后重试。</translation>
    </message>
    <message>
      <source>Your files are not touched, and can be imported again.</source>
      <translation>你的文件不受影响，可以再次导入。</translation>
    </message>
    <message>
      <source>Your latest branches have left nothing open.</source>
      <translation>最近的分支没有待解决的问题。</translation>
    </message>
    <message>
      <source>Your own changes to {paths} are in the way. Commit them or put them aside first.</source>
      <translation>你对 {paths} 的改动妨碍了合并。请先提交或暂存到别处。</translation>
    </message>
    <message>
      <source>Your own machine</source>
      <translation>你自己的机器</translation>
    </message>
    <message>
      <source>Your own words, which are never overwritten.</source>
      <translation>这是你写的，不会被覆盖。</translation>
    </message>
    <message>
      <source>Zendesk did not accept that identifier and secret; check both, and that the OAuth client is confidential.</source>
      <translation>Zendesk 不接受该标识符和密钥，请检查两者，并确认 OAuth 客户端是机密类型。</translation>
    </message>
    <message>
      <source>Zendesk has no account {name}; check its address.</source>
      <translation>Zendesk 上没有账户 {name}，请检查它的地址。</translation>
    </message>
    <message>
      <source>Zendesk lets only admins export tickets; use an admin's credentials.</source>
      <translation>Zendesk 只允许管理员导出工单，请使用管理员的凭据。</translation>
    </message>
    <message>
      <source>Zip archives (*.zip)</source>
      <translation>Zip 压缩包 (*.zip)</translation>
    </message>
    <message>
      <source>Zoom in</source>
      <translation>放大</translation>
    </message>
    <message>
      <source>Zoom out</source>
      <translation>缩小</translation>
    </message>
    <message>
      <source>Zoom to the selection</source>
      <translation>缩放到所选内容</translation>
    </message>
    <message>
      <source>and {count} more</source>
      <translation>另有 {count} 项</translation>
    </message>
    <message>
      <source>author/model</source>
      <translation>作者/模型</translation>
    </message>
    <message>
      <source>confidence {share}</source>
      <translation>置信度 {share}</translation>
    </message>
    <message>
      <source>conversations {count}</source>
      <translation>{count} 个对话</translation>
    </message>
    <message>
      <source>documents {count}</source>
      <translation>{count} 份文档</translation>
    </message>
    <message>
      <source>edited</source>
      <translation>已编辑</translation>
    </message>
    <message>
      <source>examples</source>
      <translation>示例</translation>
    </message>
    <message>
      <source>failed</source>
      <translation>失败</translation>
    </message>
    <message>
      <source>for {size} GB of memory</source>
      <translation>适合 {size} GB 内存</translation>
    </message>
    <message>
      <source>inherited</source>
      <translation>继承</translation>
    </message>
    <message>
      <source>line {number}</source>
      <translation>第 {number} 行</translation>
    </message>
    <message>
      <source>llama.cpp could not load {name}, which is damaged, of a kind that it does not know, or too big for the free memory; download it again or choose another model.</source>
      <translation>llama.cpp 无法加载 {name}，文件可能已损坏、类型不受支持，或超出可用内存；请重新下载或换一个模型。</translation>
    </message>
    <message>
      <source>llama.cpp does not start on this computer; install Stargrove again.</source>
      <translation>llama.cpp 无法在这台电脑上启动；请重新安装 Stargrove。</translation>
    </message>
    <message>
      <source>llama.cpp failed while reading, most likely for lack of memory; close other programs, or lower this session's context length.</source>
      <translation>llama.cpp 读取时出错，很可能是内存不足；请关闭其他程序，或调低本会话的上下文长度。</translation>
    </message>
    <message>
      <source>messages {count}</source>
      <translation>{count} 条消息</translation>
    </message>
    <message>
      <source>never recalled</source>
      <translation>不再回忆</translation>
    </message>
    <message>
      <source>no conversations or documents</source>
      <translation>没有对话或文档</translation>
    </message>
    <message>
      <source>not allowed</source>
      <translation>未获允许</translation>
    </message>
    <message>
      <source>older messages left out</source>
      <translation>已略去较早的消息</translation>
    </message>
    <message>
      <source>older messages summarised</source>
      <translation>较早的消息已摘要</translation>
    </message>
    <message>
      <source>page {number}</source>
      <translation>第 {number} 页</translation>
    </message>
    <message>
      <source>retired</source>
      <translation>已停用</translation>
    </message>
    <message>
      <source>sent</source>
      <translation>已发送</translation>
    </message>
    <message>
      <source>sent whole</source>
      <translation>已完整发送</translation>
    </message>
    <message>
      <source>suggested</source>
      <translation>建议</translation>
    </message>
    <message>
      <source>superseded</source>
      <translation>已被取代</translation>
    </message>
    <message>
      <source>this model did not get it</source>
      <translation>这个模型没有收到</translation>
    </message>
    <message>
      <source>too long: sent by summary and recall</source>
      <translation>过长：以摘要和回忆发送</translation>
    </message>
    <message>
      <source>{amount} is assumed, for steps whose cost is not known.</source>
      <translation>其中 {amount} 是估计值，因为部分步骤的费用未知。</translation>
    </message>
    <message>
      <source>{count} minutes</source>
      <translation>{count} 分钟</translation>
    </message>
    <message>
      <source>{count} more in the inbox</source>
      <translation>收件箱里还有 {count} 条</translation>
    </message>
    <message>
      <source>{count} more sources</source>
      <translation>另有 {count} 个来源</translation>
    </message>
    <message>
      <source>{count} tokens</source>
      <translation>{count} 个词元</translation>
    </message>
    <message>
      <source>{count} tokens.</source>
      <translation>{count} 个词元。</translation>
    </message>
    <message>
      <source>{file} cannot be read as text; save it as UTF-8.</source>
      <translation>无法以文本读取 {file}，请另存为 UTF-8。</translation>
    </message>
    <message>
      <source>{file} holds no instructions; write some under its top.</source>
      <translation>{file} 里没有指示，请写在开头的信息之后。</translation>
    </message>
    <message>
      <source>{file} is over 200 kB, which is too long for a skill; shorten it.</source>
      <translation>{file} 超过 200 kB，作为技能太长了，请缩短。</translation>
    </message>
    <message>
      <source>{folder} exists already.</source>
      <translation>{folder} 已存在。</translation>
    </message>
    <message>
      <source>{folder} has no SKILL.md; choose a folder that has one.</source>
      <translation>{folder} 里没有 SKILL.md，请选择含有它的文件夹。</translation>
    </message>
    <message>
      <source>{folder} has no branch {branch}.</source>
      <translation>{folder} 中没有分支 {branch}。</translation>
    </message>
    <message>
      <source>{folder} has no commit yet. Make a first commit, and try again.</source>
      <translation>{folder} 还没有任何提交。请先提交一次，再试。</translation>
    </message>
    <message>
      <source>{folder} has no remote to push to. Add one named origin.</source>
      <translation>{folder} 没有可推送的远程仓库。请添加一个名为 origin 的远程仓库。</translation>
    </message>
    <message>
      <source>{folder} holds a skill that Stargrove did not write, or that was edited; move it away first.</source>
      <translation>{folder} 里的技能不是 Stargrove 写的，或已被修改；请先把它移走。</translation>
    </message>
    <message>
      <source>{folder} holds no stargrove.db; choose the folder that does.</source>
      <translation>{folder} 中没有 stargrove.db；请选择它所在的文件夹。</translation>
    </message>
    <message>
      <source>{folder} holds other files already; choose an empty folder.</source>
      <translation>{folder} 中已有其他文件；请选择一个空文件夹。</translation>
    </message>
    <message>
      <source>{folder} holds over 1,000 files or 50 MB; choose the folder of one skill.</source>
      <translation>{folder} 超过 1,000 个文件或 50 MB，请选择单个技能的文件夹。</translation>
    </message>
    <message>
      <source>{folder} is busy. Try again later.</source>
      <translation>{folder} 正忙。请稍后再试。</translation>
    </message>
    <message>
      <source>{folder} is not in a git repository. Choose a folder that is.</source>
      <translation>{folder} 不在 git 仓库中。请选择仓库里的文件夹。</translation>
    </message>
    <message>
      <source>{folder} is not on a branch. Choose the branch to start from.</source>
      <translation>{folder} 当前不在任何分支上。请选择起始分支。</translation>
    </message>
    <message>
      <source>{folder} is, or lies inside, a folder that Stargrove uses now; choose another.</source>
      <translation>{folder} 是 Stargrove 正在使用的文件夹，或位于其中；请另选一个。</translation>
    </message>
    <message>
      <source>{folder} still holds an old copy of your data; connect it, or delete the copy yourself.</source>
      <translation>{folder} 中仍有你的数据的旧副本；请连接它，或自行删除该副本。</translation>
    </message>
    <message>
      <source>{folder}: change</source>
      <translation>{folder}：更改</translation>
    </message>
    <message>
      <source>{folder}: use the default</source>
      <translation>{folder}：使用默认位置</translation>
    </message>
    <message>
      <source>{hub} could not be reached; check the connection and the proxy, or set a mirror in the settings, and the download will resume.</source>
      <translation>无法连接 {hub}；请检查网络和代理，或在设置中填写镜像，之后可以续传。</translation>
    </message>
    <message>
      <source>{hub} gave no size or checksum for {title}, so it cannot be verified; set another mirror in the settings.</source>
      <translation>{hub} 没有提供 {title} 的大小或校验和，无法校验；请在设置中换一个镜像。</translation>
    </message>
    <message>
      <source>{hub} refused to send {title} (HTTP {status}); try later, or set another mirror in the settings.</source>
      <translation>{hub} 拒绝提供 {title}（HTTP {status}）；请稍后再试，或在设置中换一个镜像。</translation>
    </message>
    <message>
      <source>{key} is given twice; remove one.</source>
      <translation>{key} 出现了两次；请删掉一个。</translation>
    </message>
    <message>
      <source>{key} is missing; add it.</source>
      <translation>缺少 {key}；请补上。</translation>
    </message>
    <message>
      <source>{key} means nothing here; choose from {names}.</source>
      <translation>这里不能用 {key}；请从 {names} 中选择。</translation>
    </message>
    <message>
      <source>{key} takes one name; write it on this line.</source>
      <translation>{key} 需要一个名称；请写在这一行。</translation>
    </message>
    <message>
      <source>{model} is now the default.</source>
      <translation>{model} 已设为默认。</translation>
    </message>
    <message>
      <source>{names} and {count} more</source>
      <translation>{names} 及另外 {count} 个</translation>
    </message>
    <message>
      <source>{name} belongs to an export of Stargrove; choose that export's own zip or folder.</source>
      <translation>{name} 属于 Stargrove 的导出文件；请选择该导出本身的 zip 或文件夹。</translation>
    </message>
    <message>
      <source>{name} cannot be read; check that it is on this computer and that you may open it.</source>
      <translation>无法读取 {name}；请确认它在这台电脑上，并且你有权打开。</translation>
    </message>
    <message>
      <source>{name} cannot be {value}; choose a value from {low} to {high}.</source>
      <translation>{name} 不能是 {value}；请在 {low} 到 {high} 之间取值。</translation>
    </message>
    <message>
      <source>{name} comes from a source or a memory of that text; remove it there.</source>
      <translation>{name} 来自这段文本的来源或记忆；请在那里移除。</translation>
    </message>
    <message>
      <source>{name} comes from a space that is pinned to the region {region}; restore it on an installation there.</source>
      <translation>{name} 来自固定在 {region} 区域的空间；请在该区域的安装上恢复。</translation>
    </message>
    <message>
      <source>{name} does not hold mail; export it again from your mail program.</source>
      <translation>{name} 中没有邮件；请从邮件程序重新导出。</translation>
    </message>
    <message>
      <source>{name} has a password or an unusual compression; unpack it, and import the folder.</source>
      <translation>{name} 有密码或使用了少见的压缩方式；请先解压，再导入该文件夹。</translation>
    </message>
    <message>
      <source>{name} has more than {limit} characters; split it into parts.</source>
      <translation>{name} 超过 {limit} 个字符；请拆分成几部分。</translation>
    </message>
    <message>
      <source>{name} has more than {limit} pages; split it into parts.</source>
      <translation>{name} 超过 {limit} 页；请拆分成几部分。</translation>
    </message>
    <message>
      <source>{name} has no text in it.</source>
      <translation>{name} 中没有文字。</translation>
    </message>
    <message>
      <source>{name} has no text in it; choose another file.</source>
      <translation>{name} 中没有文字；请选择其他文件。</translation>
    </message>
    <message>
      <source>{name} has no text, as it seems to be scanned; run text recognition (OCR) on it, or attach its pages as images.</source>
      <translation>{name} 似乎是扫描件，其中没有文字；请先进行文字识别（OCR），或把页面作为图片附上。</translation>
    </message>
    <message>
      <source>{name} has no worktree any more: it was merged, discarded or restored from an export.</source>
      <translation>{name} 已没有工作树：它已被合并、丢弃，或是从导出文件恢复的。</translation>
    </message>
    <message>
      <source>{name} has not ended. Wait for it, or stop it first.</source>
      <translation>{name} 还没有结束。请等待，或先停止它。</translation>
    </message>
    <message>
      <source>{name} has text that is not UTF-8; download the export again, or save it as UTF-8.</source>
      <translation>{name} 含有非 UTF-8 编码的文本；请重新下载导出文件，或将它另存为 UTF-8。</translation>
    </message>
    <message>
      <source>{name} has work that is not merged yet. Merge it or discard it first.</source>
      <translation>{name} 有尚未合并的工作。请先合并或丢弃。</translation>
    </message>
    <message>
      <source>{name} holds ChatGPT's group chats, which are not imported.</source>
      <translation>{name} 中是 ChatGPT 的群聊，不会被导入。</translation>
    </message>
    <message>
      <source>{name} holds Claude's artifacts as separate files, which are not imported.</source>
      <translation>{name} 中是 Claude 单独存放的 Artifacts 文件，不会被导入。</translation>
    </message>
    <message>
      <source>{name} holds an item of more than {limit} MB at {part}, which no export does; choose another file.</source>
      <translation>{name} 在 {part} 处有超过 {limit} MB 的条目，正常的导出不会如此；请另选一个文件。</translation>
    </message>
    <message>
      <source>{name} holds documents in a zip, and no conversations; unpack it and choose the folder.</source>
      <translation>{name} 是装有文档的 zip，其中没有对话；请先解压，再选择文件夹。</translation>
    </message>
    <message>
      <source>{name} holds more than {files} files or {zips} zips, which no export does; choose the export itself.</source>
      <translation>{name} 含有超过 {files} 个文件或 {zips} 个 zip，不是正常的导出文件；请直接选择导出文件。</translation>
    </message>
    <message>
      <source>{name} holds more than {limit} MB in one conversation, which is too much to import; export the other conversations without it.</source>
      <translation>{name} 中有一段对话超过 {limit} MB，过大而无法导入；请去掉它，再导出其他对话。</translation>
    </message>
    <message>
      <source>{name} holds no conversations and no documents; choose a chat export, or Markdown, text, PDF, DOCX or mail.</source>
      <translation>{name} 中既没有对话，也没有文档；请选择聊天导出文件，或 Markdown、文本、PDF、DOCX、邮件文件。</translation>
    </message>
    <message>
      <source>{name} holds no conversations from ChatGPT, Claude, Open WebUI or LibreChat; choose the zip or JSON file that the service exported.</source>
      <translation>{name} 中没有来自 ChatGPT、Claude、Open WebUI 或 LibreChat 的对话；请选择该服务导出的 zip 或 JSON 文件。</translation>
    </message>
    <message>
      <source>{name} holds too many files (the limit is {limit} documents); choose a folder inside it.</source>
      <translation>{name} 中的文件太多（上限为 {limit} 个文档）；请选择其中的一个子文件夹。</translation>
    </message>
    <message>
      <source>{name} is a database, not an export; if it is a backup of Stargrove, restore it from Settings &gt; Storage.</source>
      <translation>{name} 是数据库，不是导出文件；如果它是 Stargrove 的备份，请在“设置 &gt; 存储”中恢复。</translation>
    </message>
    <message>
      <source>{name} is a web page, not a chat export; sign in to the service, download the export, and choose its zip or JSON file.</source>
      <translation>{name} 是网页，不是聊天导出文件；请登录该服务，下载导出文件，再选择其中的 zip 或 JSON 文件。</translation>
    </message>
    <message>
      <source>{name} is a zip that is damaged or cut short; download the export again.</source>
      <translation>zip 文件 {name} 已损坏或不完整；请重新下载导出文件。</translation>
    </message>
    <message>
      <source>{name} is an add-on or a later part of a model; choose the model's main file.</source>
      <translation>{name} 是模型的附加文件或后续分卷；请选择模型的主文件。</translation>
    </message>
    <message>
      <source>{name} is an embedder and cannot chat; choose a chat model.</source>
      <translation>{name} 是嵌入模型，不能对话；请选择对话模型。</translation>
    </message>
    <message>
      <source>{name} is an image that models cannot take; save it as JPEG.</source>
      <translation>模型无法接收 {name} 这种格式的图片；请另存为 JPEG。</translation>
    </message>
    <message>
      <source>{name} is at work on that branch. Pause it first.</source>
      <translation>{name} 正在那个分支上工作。请先暂停它。</translation>
    </message>
    <message>
      <source>{name} is cut short or damaged, so nothing was restored; use another copy, or export again.</source>
      <translation>{name} 不完整或已损坏，未恢复任何内容；请换一个副本，或重新导出。</translation>
    </message>
    <message>
      <source>{name} is cut short or damaged; download it again.</source>
      <translation>{name} 不完整或已损坏；请重新下载。</translation>
    </message>
    <message>
      <source>{name} is damaged at {part}, so nothing was restored; use another copy, or export again.</source>
      <translation>{name} 在 {part} 处损坏，未恢复任何内容；请换一个副本，或重新导出。</translation>
    </message>
    <message>
      <source>{name} is damaged in the export, so only its name was kept.</source>
      <translation>{name} 在导出文件中已损坏，因此只保留了文件名。</translation>
    </message>
    <message>
      <source>{name} is damaged; save or download it again.</source>
      <translation>{name} 已损坏；请重新保存或下载。</translation>
    </message>
    <message>
      <source>{name} is empty; download the export again.</source>
      <translation>{name} 是空文件；请重新下载导出文件。</translation>
    </message>
    <message>
      <source>{name} is encrypted; unpack it with its password and choose the folder.</source>
      <translation>{name} 已加密；请用密码解压后选择该文件夹。</translation>
    </message>
    <message>
      <source>{name} is in Word's old format; save it as DOCX or PDF.</source>
      <translation>{name} 是旧版 Word 格式；请另存为 DOCX 或 PDF。</translation>
    </message>
    <message>
      <source>{name} is in an unknown text encoding; save it as UTF-8.</source>
      <translation>无法识别 {name} 的文本编码；请另存为 UTF-8。</translation>
    </message>
    <message>
      <source>{name} is larger than {limit} MB, so only its name was kept.</source>
      <translation>{name} 超过 {limit} MB，因此只保留了文件名。</translation>
    </message>
    <message>
      <source>{name} is larger than {limit} MB; choose a smaller file.</source>
      <translation>{name} 超过 {limit} MB；请选择小一些的文件。</translation>
    </message>
    <message>
      <source>{name} is linked, and will be kept up to date.</source>
      <translation>已关联 {name}，它会保持最新。</translation>
    </message>
    <message>
      <source>{name} is nested more than {limit} levels deep, which no export is; choose another file.</source>
      <translation>{name} 的嵌套超过 {limit} 层，不是正常的导出文件；请另选文件。</translation>
    </message>
    <message>
      <source>{name} is no longer where it was; connect its drive, or put the file back.</source>
      <translation>{name} 已不在原来的位置；请连接它所在的磁盘，或把文件放回原处。</translation>
    </message>
    <message>
      <source>{name} is not JSON Lines; put each episode on one line of its own.</source>
      <translation>{name} 不是 JSON Lines；请让每条记录独占一行。</translation>
    </message>
    <message>
      <source>{name} is not a GGUF model; choose a model file in that format.</source>
      <translation>{name} 不是 GGUF 模型；请选择这种格式的模型文件。</translation>
    </message>
    <message>
      <source>{name} is not a folder; choose a folder of documents.</source>
      <translation>{name} 不是文件夹；请选择一个存放文档的文件夹。</translation>
    </message>
    <message>
      <source>{name} is not a kind of file that Stargrove opens; open it yourself.</source>
      <translation>Stargrove 不会打开 {name} 这类文件；请自行打开。</translation>
    </message>
    <message>
      <source>{name} is not suggested on that text; check its labels.</source>
      <translation>这段文本没有 {name} 这个建议；请查看它的标签。</translation>
    </message>
    <message>
      <source>{name} is not text, PDF, DOCX or an image; save it as one of those.</source>
      <translation>{name} 不是文本、PDF、DOCX 或图片；请另存为其中一种格式。</translation>
    </message>
    <message>
      <source>{name} is not there; connect its drive, or link the folder where it is now.</source>
      <translation>找不到 {name}；请连接它所在的磁盘，或在新位置重新关联该文件夹。</translation>
    </message>
    <message>
      <source>{name} is not valid JSON at line {line}, column {column}; download the export again.</source>
      <translation>{name} 第 {line} 行第 {column} 列不是有效的 JSON；请重新下载导出文件。</translation>
    </message>
    <message>
      <source>{name} is not valid JSON, as it is cut short; download the export again.</source>
      <translation>{name} 不完整，不是有效的 JSON；请重新下载导出文件。</translation>
    </message>
    <message>
      <source>{name} is not your own child; ask the child above it.</source>
      <translation>{name} 不是你自己的子智能体；请交给它上面的那个子智能体处理。</translation>
    </message>
    <message>
      <source>{name} is only the list of a Claude export; download {zips} from the links in it, and import that.</source>
      <translation>{name} 只是 Claude 导出的文件清单；请通过其中的链接下载 {zips}，再导入下载的文件。</translation>
    </message>
    <message>
      <source>{name} is packed in a way that cannot be read here; unpack it and choose the folder.</source>
      <translation>{name} 的压缩方式无法在此读取；请解压后选择该文件夹。</translation>
    </message>
    <message>
      <source>{name} is packed more than {limit} zips deep, which no export is; unpack it and choose the export inside.</source>
      <translation>{name} 的 zip 嵌套超过 {limit} 层，不是正常的导出文件；请解压后选择里面的导出文件。</translation>
    </message>
    <message>
      <source>{name} is protected by a password; save a copy without one.</source>
      <translation>{name} 有密码保护；请另存一份不带密码的副本。</translation>
    </message>
    <message>
      <source>{name} is shut out.</source>
      <translation>{name} 已无法访问。</translation>
    </message>
    <message>
      <source>{name} is the file that Stargrove is using; choose an export.</source>
      <translation>{name} 是 Stargrove 正在使用的文件；请选择导出文件。</translation>
    </message>
    <message>
      <source>{name} is too large once unpacked; split it into parts.</source>
      <translation>{name} 解压后过大；请拆分成几部分。</translation>
    </message>
    <message>
      <source>{name} needs about {needed} GB of memory and this computer can spare {spare} GB; choose a smaller model or a shorter context length.</source>
      <translation>{name} 需要约 {needed} GB 内存，而这台电脑只能提供 {spare} GB；请换一个更小的模型，或调低上下文长度。</translation>
    </message>
    <message>
      <source>{name} takes too long to read; split it into parts.</source>
      <translation>读取 {name} 耗时过长；请拆分成几部分。</translation>
    </message>
    <message>
      <source>{name} to offer</source>
      <translation>提供的{name}</translation>
    </message>
    <message>
      <source>{name} unpacks to more than {limit} times its size, which no export does; if you trust it, unpack it and choose the folder.</source>
      <translation>{name} 解压后超过原大小的 {limit} 倍，不是正常的导出文件；如果你信任它，请解压后选择该文件夹。</translation>
    </message>
    <message>
      <source>{name} was exported by a newer Stargrove (format {found}, and this one reads up to {supported}); update the app to restore it.</source>
      <translation>{name} 由更新版本的 Stargrove 导出（格式 {found}，此版本最高支持 {supported}）；请更新应用后再恢复。</translation>
    </message>
    <message>
      <source>{name} was written and its notes can be read, but Stargrove could not restore it; keep your data, and run `stargrove doctor`.</source>
      <translation>{name} 已写入，其中的笔记可以阅读，但 Stargrove 无法用它恢复；请保留现有数据，并运行 `stargrove doctor`。</translation>
    </message>
    <message>
      <source>{name} would unpack to more than {limit} times its size; if you trust it, unpack it and import the folder.</source>
      <translation>{name} 解压后会超过自身大小的 {limit} 倍；如果你信任它，请先解压，再导入该文件夹。</translation>
    </message>
    <message>
      <source>{name}: {value}</source>
      <translation>{name}：{value}</translation>
    </message>
    <message>
      <source>{n} days</source>
      <translation>{n} 天</translation>
    </message>
    <message>
      <source>{n} h</source>
      <translation>{n} 小时</translation>
    </message>
    <message>
      <source>{n} min</source>
      <translation>{n} 分钟</translation>
    </message>
    <message>
      <source>{n} s</source>
      <translation>{n} 秒</translation>
    </message>
    <message>
      <source>{open} open · {resolved} resolved</source>
      <translation>{open} 个处理中 · {resolved} 个已解决</translation>
    </message>
    <message>
      <source>{part} in {name} was changed or cut after it was exported, so nothing was restored; use an unchanged copy.</source>
      <translation>{name} 中的 {part} 在导出后被修改或截断，未恢复任何内容；请使用未改动的副本。</translation>
    </message>
    <message>
      <source>{path} belongs to another program; move it away, or choose another data folder.</source>
      <translation>{path} 属于其他程序；请把它移走，或另选数据文件夹。</translation>
    </message>
    <message>
      <source>{path} cannot be read as UTF-8 text; save it so, or reset that step's prompt.</source>
      <translation>无法以 UTF-8 文本读取 {path}；请以该编码保存，或重置该步骤的提示词。</translation>
    </message>
    <message>
      <source>{path} cannot be read; check that it is a file and that you may open it.</source>
      <translation>无法读取 {path}；请确认它是文件，且你有权打开。</translation>
    </message>
    <message>
      <source>{path} cannot be read; check that it is there and that you may open it.</source>
      <translation>无法读取 {path}；请确认它存在，且你有权打开。</translation>
    </message>
    <message>
      <source>{path} cannot be read; delete it, and choose your backup folder again.</source>
      <translation>无法读取 {path}；请删除它，然后重新选择备份文件夹。</translation>
    </message>
    <message>
      <source>{path} cannot be written; choose another place.</source>
      <translation>无法写入 {path}；请另选位置。</translation>
    </message>
    <message>
      <source>{path} could not be removed. Close what is using it, and try again.</source>
      <translation>无法删除 {path}。请关闭正在使用它的程序，再试一次。</translation>
    </message>
    <message>
      <source>{path} is damaged or is not a Stargrove backup; choose another.</source>
      <translation>{path} 已损坏，或不是 Stargrove 的备份；请另选一个。</translation>
    </message>
    <message>
      <source>{path} is damaged or is not a Stargrove file; restore a backup in the window, or with `stargrove backups restore`.</source>
      <translation>{path} 已损坏，或不是 Stargrove 文件；请在窗口中恢复备份，或运行 `stargrove backups restore`。</translation>
    </message>
    <message>
      <source>{path} is damaged; put a backup in its place, or delete it to sign with a new key.</source>
      <translation>{path} 已损坏；请用备份替换，或删除它以改用新密钥签名。</translation>
    </message>
    <message>
      <source>{path} is missing or empty; restore a backup in the window, or with `stargrove backups restore`.</source>
      <translation>{path} 不存在或是空文件；请在窗口中恢复备份，或运行 `stargrove backups restore`。</translation>
    </message>
    <message>
      <source>{path} is not a file that can be read; choose another.</source>
      <translation>{path} 不是可读取的文件，请另选一个。</translation>
    </message>
    <message>
      <source>{path} is open in another window or program; close that and try again.</source>
      <translation>{path} 正被另一个窗口或程序使用；请将其关闭后重试。</translation>
    </message>
    <message>
      <source>{path} is outside this agent's scope, which is {scope}; a child's cannot be wider.</source>
      <translation>{path} 超出了这个智能体的范围（{scope}）；子智能体的范围不能更大。</translation>
    </message>
    <message>
      <source>{path} says where your folders are, and cannot be read; correct it or delete it.</source>
      <translation>{path} 记录着各文件夹的位置，但无法读取；请修正或删除它。</translation>
    </message>
    <message>
      <source>{path} was saved by a newer Stargrove (format {found}, and this one reads up to {supported}); update the app to open it.</source>
      <translation>{path} 由更新版本的 Stargrove 保存（格式 {found}，本版本最高支持 {supported}）；请更新应用后再打开。</translation>
    </message>
    <message>
      <source>{program} cannot go through OpenRouter; switch that off, or choose another backend.</source>
      <translation>{program} 不能通过 OpenRouter 使用；请关闭该选项，或换一个后端。</translation>
    </message>
    <message>
      <source>{program} is installed but does not start ({reason}); install it again.</source>
      <translation>{program} 已安装，但无法启动（{reason}）；请重新安装。</translation>
    </message>
    <message>
      <source>{program} is not installed; install it with `{command}`, or choose another backend.</source>
      <translation>{program} 尚未安装；请用 `{command}` 安装，或换一个后端。</translation>
    </message>
    <message>
      <source>{program} is not signed in; run `{command}` in a terminal and sign in, then try again.</source>
      <translation>{program} 尚未登录；请在终端运行 `{command}` 并登录，然后再试。</translation>
    </message>
    <message>
      <source>{program} reaches OpenRouter only at its usual address; choose another backend.</source>
      <translation>{program} 只能通过默认地址访问 OpenRouter；请换一个后端。</translation>
    </message>
    <message>
      <source>{provider} could not be reached; check the connection and the provider's address.</source>
      <translation>无法连接 {provider}；请检查网络和服务商地址。</translation>
    </message>
    <message>
      <source>{provider} did not accept the key; enter a valid one under Providers.</source>
      <translation>{provider} 不接受这个密钥；请在“服务商”中输入有效的密钥。</translation>
    </message>
    <message>
      <source>{provider} does not know that model or address; check both under Providers.</source>
      <translation>{provider} 找不到这个模型或地址；请在“服务商”中核对。</translation>
    </message>
    <message>
      <source>{provider} has a fault on its side (HTTP {status}); try again later.</source>
      <translation>{provider} 的服务出现故障（HTTP {status}）；请稍后再试。</translation>
    </message>
    <message>
      <source>{provider} refused the request ({reason}); check the model and its settings.</source>
      <translation>{provider} 拒绝了请求（{reason}）；请检查模型及其设置。</translation>
    </message>
    <message>
      <source>{provider} refused the tools for this model; turn tools off for this session, or choose another model.</source>
      <translation>{provider} 不接受这个模型使用工具，请为本会话关闭工具，或另选模型。</translation>
    </message>
    <message>
      <source>{provider} says that the rate limit or the credit is used up; wait a little, or check your account.</source>
      <translation>{provider} 提示已达到速率限制或余额不足；请稍等，或检查你的账户。</translation>
    </message>
    <message>
      <source>{provider} sent nothing for {seconds} seconds; try again.</source>
      <translation>{provider} 已有 {seconds} 秒没有响应；请重试。</translation>
    </message>
    <message>
      <source>{service} allows no more requests for now; sync again in {minutes} min to go on from here.</source>
      <translation>{service} 暂时不再接受请求，请在 {minutes} 分钟后再次同步，即可从这里继续。</translation>
    </message>
    <message>
      <source>{service} could not be reached; check the connection, the proxy and the address, and sync again.</source>
      <translation>无法连接 {service}，请检查网络、代理和地址后重新同步。</translation>
    </message>
    <message>
      <source>{service} did not accept the token, which may have expired; give the connector a new one.</source>
      <translation>{service} 不接受该令牌，它可能已过期，请为连接器换一个新令牌。</translation>
    </message>
    <message>
      <source>{service} does not let this token read that; give it the permission, or use another.</source>
      <translation>{service} 不允许该令牌读取这些内容，请为它添加权限，或换一个令牌。</translation>
    </message>
    <message>
      <source>{service} has a fault on its side (HTTP {status}); sync again later.</source>
      <translation>{service} 自身出现故障（HTTP {status}），请稍后再同步。</translation>
    </message>
    <message>
      <source>{service} has no such field; its fields are {names}.</source>
      <translation>{service} 没有这一项，可填写的有 {names}。</translation>
    </message>
    <message>
      <source>{service} needs a token; paste one.</source>
      <translation>{service} 需要令牌，请粘贴一个。</translation>
    </message>
    <message>
      <source>{service} needs the field {name}; fill it in, like {example}.</source>
      <translation>{service} 需要填写 {name} 一项，如 {example}。</translation>
    </message>
    <message>
      <source>{service} pointed to another host, where the token will not be sent; if it has moved, add a connector with its new address.</source>
      <translation>{service} 指向了另一台主机，令牌不会发往那里；如果它已迁移，请用新地址添加连接器。</translation>
    </message>
    <message>
      <source>{service} refused the request (HTTP {status}); check the connector's fields and address.</source>
      <translation>{service} 拒绝了请求（HTTP {status}），请检查连接器的各项设置和地址。</translation>
    </message>
    <message>
      <source>{service} sent a reply of over {limit} MB; check the address.</source>
      <translation>{service} 的应答超过了 {limit} MB，请检查地址。</translation>
    </message>
    <message>
      <source>{service} sent an item in a form that Stargrove cannot read, so it was left out; a newer Stargrove may read it.</source>
      <translation>{service} 发来的一个条目格式无法识别，已跳过；更新版本的 Stargrove 或许能读取。</translation>
    </message>
    <message>
      <source>{service} syncs this folder, and can damage a database that is in use; keep the data elsewhere, and put only the backups there.</source>
      <translation>{service} 会同步此文件夹，可能损坏正在使用的数据库；请把数据放在别处，只把备份放在这里。</translation>
    </message>
    <message>
      <source>{spent} spent · {set_aside} set aside · {left} left</source>
      <translation>已花费 {spent} · 已预留 {set_aside} · 剩余 {left}</translation>
    </message>
    <message>
      <source>{subject} is local only and {target} is not, so what you move could go to a remote model; confirm the move to go on.</source>
      <translation>{subject} 仅限本地，而 {target} 不是，移过去的内容可能会发给远程模型；请确认后再移动。</translation>
    </message>
    <message>
      <source>{subject} is local only and {target} is not. Once moved, these conversations, their files and their memories can go to a remote model, also in the background.</source>
      <translation>{subject} 仅限本地，而 {target} 不是。移动之后，这些对话及其文件和记忆可能会发给远程模型，包括在后台发送。</translation>
    </message>
    <message>
      <source>{subject} is local only, so no agent may reach it; change that first.</source>
      <translation>{subject} 仅限本地，智能体无法访问；请先更改这项设置。</translation>
    </message>
    <message>
      <source>{subject} is local only, so nothing from it goes to {model}; choose a local model.</source>
      <translation>{subject} 仅限本地，其中的内容不会发给 {model}；请选择本地模型。</translation>
    </message>
    <message>
      <source>{subject} is local only, so nothing from it is handed off unless you include what is private.</source>
      <translation>{subject} 仅限本地，除非选择包含私密内容，否则其中的内容不会被交接。</translation>
    </message>
    <message>
      <source>{subject} was not granted to this program.</source>
      <translation>{subject} 未授权给此程序。</translation>
    </message>
    <message>
      <source>{text} is not a number; type one, or leave it empty.</source>
      <translation>{text} 不是数字；请输入数字，或留空。</translation>
    </message>
    <message>
      <source>{title} (not installed)</source>
      <translation>{title}（未安装）</translation>
    </message>
    <message>
      <source>{title} has not been downloaded; get it from the model library, or run `stargrove models get {name}`.</source>
      <translation>{title} 尚未下载；请到模型库获取，或运行 `stargrove models get {name}`。</translation>
    </message>
    <message>
      <source>{title} is already being downloaded; wait for that to finish.</source>
      <translation>{title} 正在下载；请等待下载完成。</translation>
    </message>
    <message>
      <source>{title} is not installed on this computer. To install it, run: {command}</source>
      <translation>这台电脑上没有安装 {title}。如需安装，请运行：{command}</translation>
    </message>
    <message>
      <source>{title} is ready.</source>
      <translation>{title} 已就绪。</translation>
    </message>
    <message>
      <source>{title} needs {needed} GB and the disk that holds {folder} has {free} GB free; free some space or choose a smaller model.</source>
      <translation>{title} 需要 {needed} GB，而 {folder} 所在的磁盘只剩 {free} GB；请腾出空间，或换一个更小的模型。</translation>
    </message>
    <message>
      <source>{url} did not answer with a list of models; check the address, which often ends in /v1.</source>
      <translation>{url} 没有返回模型列表；请检查地址，它通常以 /v1 结尾。</translation>
    </message>
    <message>
      <source>— this fork starts here —</source>
      <translation>— 分叉从这里开始 —</translation>
    </message>
    <message>
      <source>“{name}” and its children end at once, in the middle of a step. Their work is kept.</source>
      <translation>“{name}”及其子智能体将在步骤中途立即结束。它们的成果会保留。</translation>
    </message>
    <message>
      <source>“{name}” cannot be a label; use up to {limit} letters, digits, dots and dashes.</source>
      <translation>“{name}”不能用作标签；请使用不超过 {limit} 个文字、数字、点和短横线。</translation>
    </message>
  </context>
</TS>
